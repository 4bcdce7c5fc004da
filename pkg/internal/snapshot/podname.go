package snapshot

import (
	"regexp"
	"strings"
)

// This file guesses a pod's workload from names, for pods whose owner references are not available.
// Most controllers set generateName to "OWNER-", and names.SimpleNameGenerator then adds five random characters.

// templateHashPattern matches a pod-template-hash. controller.ComputeHash encodes it with rand.SafeEncodeString, which uses no vowels.
const templateHashPattern = `[bcdfghjklmnpqrstvwxz2456789]{6,10}`

// maxGeneratedName is the length of a generated name whose prefix names.SimpleNameGenerator had to cut.
const maxGeneratedName = 63

// podNamePatterns has the most specific pattern first. The first group of each pattern is the owner's name.
var podNamePatterns = []struct {
	kind    string
	pattern *regexp.Regexp
}{
	// deployment.generateReplicaSetName adds the template hash, and controller.getPodsPrefix adds the dash.
	{KindDeployment, regexp.MustCompile(`^(.+)-` + templateHashPattern + `-\w{5}$`)},
	// cronjob.getJobName adds the scheduled time in minutes.
	{KindCronJob, regexp.MustCompile(`^(.+)-\d{8,}-\w{5}$`)},
	// statefulset.getPodName adds the ordinal.
	{KindStatefulSet, regexp.MustCompile(`^(.+)-\d+$`)},
	{KindDaemonSet, regexp.MustCompile(`^(.+)-\w{5}$`)},
	{KindJob, regexp.MustCompile(`^(.+)-\w{5}$`)},
}

var templateHashSuffix = regexp.MustCompile(`-(` + templateHashPattern + `)$`)

// PossibleOwners returns the workloads that could have given a pod this name, most specific first.
// A Deployment, if there is one, is always first. The other patterns match many names, so check that the workload exists.
func PossibleOwners(podName string) []Owner {
	var owners []Owner
	if dash := maxGeneratedName - len("-x7k2p"); len(podName) == maxGeneratedName && podName[dash] != '-' {
		// The cut removed the dash before the random characters, and perhaps the end of the template hash.
		if deployment, found := DeploymentOf(podName[:dash]); found {
			owners = append(owners, deployment)
		}
	}
	for _, naming := range podNamePatterns {
		if match := naming.pattern.FindStringSubmatch(podName); match != nil {
			owners = append(owners, Owner{Kind: naming.kind, Name: match[1]})
		}
	}
	return owners
}

// DeploymentOf returns the Deployment that would give a ReplicaSet this name. found is false if the name has no template hash.
func DeploymentOf(replicaSet string) (deployment Owner, found bool) {
	hash := TemplateHash(replicaSet)
	if hash == "" {
		return Owner{}, false
	}
	return Owner{Kind: KindDeployment, Name: strings.TrimSuffix(replicaSet, "-"+hash)}, true
}

// TemplateHash returns the hash that ends the name of a Deployment's ReplicaSet, or "".
func TemplateHash(replicaSet string) string {
	return strings.TrimPrefix(templateHashSuffix.FindString(replicaSet), "-")
}

// scheduledTimeSuffix matches the minutes since 1970 that cronjob.getJobName adds.
var scheduledTimeSuffix = regexp.MustCompile(`-\d{8,}$`)

// Family returns the workload whose pods behave like those of this workload, by names alone.
// That is the Deployment of a ReplicaSet, the CronJob of a Job, and otherwise the workload itself.
func (s Subject) Family() Subject {
	if deployment, found := DeploymentOf(s.Name); s.Kind == KindReplicaSet && found {
		s.Kind, s.Name = deployment.Kind, deployment.Name
	}
	if s.Kind == KindJob && scheduledTimeSuffix.MatchString(s.Name) {
		s.Kind, s.Name = KindCronJob, scheduledTimeSuffix.ReplaceAllString(s.Name, "")
	}
	return s
}
