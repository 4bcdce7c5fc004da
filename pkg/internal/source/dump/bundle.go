package dump

import (
	"cmp"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/summary"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
)

// The folders of a support bundle that are read.
const (
	resourcesFolder = "cluster-resources"
	summariesFolder = "node-metrics"
	versionFolder   = "cluster-info"
)

// bundleName returns what troubleshoot.sh calls a kind's file or folder.
func bundleName(read snapshot.Read) string {
	switch read {
	case snapshot.ReadBudgets:
		return "pod-disruption-budgets"
	case snapshot.ReadQuotas:
		return "resource-quota"
	case snapshot.ReadStorageClasses:
		return "storage-classes"
	case snapshot.ReadVolumes:
		return "pvs"
	case snapshot.ReadClaims:
		return "pvcs"
	}
	return string(read)
}

func (c *collection) kindInBundle(name string) *kind {
	i := slices.IndexFunc(c.kinds, func(k kind) bool { return bundleName(k.read) == name })
	if i < 0 {
		return nil
	}
	return &c.kinds[i]
}

// bundleReader returns nil for a file that is no part of a bundle, or one that no answer needs.
func (c *collection) bundleReader(place string) func(io.Reader) error {
	name, isJSON := strings.CutSuffix(path.Base(place), ".json")
	folder := path.Base(path.Dir(place))
	above := path.Base(path.Dir(path.Dir(place)))
	failedName, listsErrors := strings.CutSuffix(name, "-errors")
	switch {
	case !isJSON:
		return nil
	case folder == summariesFolder && above != resourcesFolder:
		return func(r io.Reader) error { return c.readSummary(r, name) }
	case folder == versionFolder && name == "cluster_version":
		return c.readVersion
	case folder == resourcesFolder && listsErrors:
		return c.errorsReader(c.kindInBundle(failedName))
	case folder == resourcesFolder:
		return c.objectsReader(path.Base(place), origin{kind: c.kindInBundle(name)})
	case above == resourcesFolder:
		return c.objectsReader(path.Join(folder, path.Base(place)), origin{kind: c.kindInBundle(folder), namespace: name})
	}
	return nil
}

// objectsReader lets a file that does not parse cost only its own objects: a redactor can break one, and nobody can mend an archive.
func (c *collection) objectsReader(name string, from origin) func(io.Reader) error {
	if from.kind == nil {
		return nil
	}
	c.isBundle = true
	return func(r io.Reader) error {
		err := c.read(r, from)
		if !isA[syntaxError](err) && !isA[refusal](err) {
			return err
		}
		v := c.coverageOf(from.kind.read)
		v.held = v.held || len(c.facts[from.kind.read]) > 0
		v.addFault(name + " is damaged")
		return nil
	}
}

func (c *collection) errorsReader(of *kind) func(io.Reader) error {
	if of == nil {
		return nil
	}
	return func(r io.Reader) error {
		text, err := c.readWhole(r)
		if err != nil {
			return err
		}
		if first := firstError(text); first != "" {
			c.coverageOf(of.read).addFault("its collector was told: " + first)
		}
		return nil
	}
}

// firstError takes an array of messages, or for a kind that has namespaces, an object with a message under each.
func firstError(text []byte) string {
	var messages []string
	var byNamespace map[string]string
	if json.Unmarshal(text, &messages) != nil && json.Unmarshal(text, &byNamespace) == nil {
		messages = slices.Sorted(maps.Values(byNamespace))
	}
	if len(messages) == 0 {
		return ""
	}
	return messages[0]
}

// readSummary records a damaged one as nil.
func (c *collection) readSummary(r io.Reader, node string) error {
	text, err := c.readWhole(r)
	if err != nil {
		return err
	}
	figures, _ := summary.Decode(text, node)
	c.summaries[node] = figures
	if figures == nil {
		return nil
	}
	if strings.Contains(figures.OtherNode, redacted) {
		figures.OtherNode = ""
	}
	for _, cgroup := range []*snapshot.Memory{figures.Node, figures.PodsCgroup} {
		if cgroup != nil {
			c.latest = latest(c.latest, cgroup.Time)
		}
	}
	for i := range figures.Pods {
		c.latest = latest(c.latest, figures.Pods[i].Time)
	}
	c.meter.containers += len(figures.Pods)
	return c.meter.checkObjects(snapshot.ReadNodes, len(c.summaries))
}

// readVersion may find none: the newest rules then apply.
func (c *collection) readVersion(r io.Reader) error {
	text, err := c.readWhole(r)
	var version struct {
		Text string `json:"string"`
	}
	if err == nil && json.Unmarshal(text, &version) == nil {
		c.serverVersion = version.Text
	}
	return err
}

// readWhole reads a file that is one record.
func (c *collection) readWhole(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.AsUTF8(r), c.meter.most.recordBytes+1))
	return text, cmp.Or(err, c.meter.addText(len(text)), c.meter.endRecord(text))
}
