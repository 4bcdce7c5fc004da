package pasted

import (
	"regexp"
	"strings"
)

// form is what kind of thing a line is. It goes by how the line starts, as indentation rarely survives a paste.
type form int

const (
	prose form = iota
	command
	heading
	field
	containerHeading
	eventRow
	podRow
	logLine
	// strayLogLine is known only by a phrase, under a prefix that we do not know. So nothing tells what goes on from it.
	strayLogLine
)

// line is one whole line, with any that it was wrapped into.
type line struct {
	form form
	text string
}

const (
	age     = `(?:(?:\d+[smhdy])+|<unknown>|<invalid>)`
	rfc3339 = `\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d)`
	// fieldNames are those of 'kubectl describe' that are read, or that can follow a message.
	fieldNames = `Name|Namespace|Node|Start Time|Status|Reason|Message|Controlled By|Init Containers|Containers|` +
		`Ephemeral Containers|Container ID|Image|State|Last State|Exit Code|Started|Finished|Ready|Restart Count|Limits|Requests|` +
		`Environment|Environment Variables from|Mounts|Liveness|Readiness|Startup|Conditions|Volumes|QoS Class|Events|Resources|` +
		`IPs?|Labels|Annotations|Roles|Selector|CreationTimestamp|SeccompProfile|Tolerations|Node-Selectors`
)

var (
	commandStart = regexp.MustCompile(`^(?:\S*[$#%❯] +)?(?:sudo )?(?:kubectl|oc|k|dmesg|journalctl) +[\w-]`)
	headingStart = regexp.MustCompile(`^(?:(?:NAMESPACE\s+)?(?:NAME\s+READY|LAST ?SEEN\s)|Type\s+Reason\s|FirstSeen\s|----+\s+----)`)
	fieldStart   = regexp.MustCompile(`^(?:(?:` + fieldNames + `):|[A-Z][A-Za-z -]{1,30}:\s{2,}\S)`)
	eventStart   = regexp.MustCompile(`^(?P<before>(?:(?:\S+\s+)?(?:` + age + `|` + rfc3339 + `)\s+(?:\S+\s+){0,8}?)?)` +
		`(?:Normal|Warning)\s+(?P<reason>[A-Z][\w./-]+)(?:\s+|$)`)
	podStart = regexp.MustCompile(`^(?:(?P<namespace>[a-z0-9-]+)\s+)?(?:pod/)?(?P<name>[a-z0-9][a-z0-9.-]*)\s+\d+/\d+\s+` +
		`(?P<status>[A-Z][\w:/.-]*)(?:\s+(?P<restarts>\d+)(?:\s+\((?P<since>` + age + `) ago\))?(?:\s+` + age + `)?(?:\s|$))?`)
	logStart = regexp.MustCompile(`^(?:- )?(?:` + strings.Join([]string{
		`[IWEF]\d{4} \d\d:\d\d`,              // klog
		`\{"ts":\d`,                          // klog as JSON
		`(?:<\d>)?\[? *\d+\.\d{6}\]`,         // dmesg
		`\[\w{3} \w{3} +\d+ \d\d:\d\d`,       // dmesg -T
		`kern *: *\w+ *:`,                    // dmesg -x
		`\w{3} +\d+ \d\d:\d\d:\d\d[\d.]* \S`, // syslog and journalctl
		`\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* +\S`,
		`oom-kill:|Tasks? in /|memory: usage|Memory cgroup (?:out|stats)|Out of memory|Killed process \d|.{1,16} invoked oom-killer`,
	}, "|") + `)`)

	containerName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*:$`)
	containerBody = regexp.MustCompile(`^\s*(?:Container ID|Image|State|Last State|Port):`)
	// carriesOn finds the fields whose value can take more lines.
	carriesOn = regexp.MustCompile(`^(?:Message|Limits|Requests):|^(?:Name|Namespace|Node|Container ID|Controlled By):$|^(?:Finished|Start Time):`)
)

// formOf looks at the lines that follow only to tell a container's name from any other word.
func formOf(text string, following []string) form {
	switch {
	case commandStart.MatchString(text):
		return command
	case headingStart.MatchString(text):
		return heading
	case eventStart.MatchString(text):
		return eventRow
	case logStart.MatchString(text):
		return logLine
	case fieldStart.MatchString(text):
		return field
	case podStart.MatchString(text):
		return podRow
	case containerName.MatchString(text) && len(following) > 0 && containerBody.MatchString(following[0]):
		return containerHeading
	}
	return prose
}

// gather adds each line of no known form to the one before, if that can take it.
func gather(physical []string) []line {
	var lines []line
	var parts []string
	var current form
	flush := func() {
		if len(parts) > 0 {
			lines = append(lines, line{form: current, text: strings.Join(parts, " ")})
		}
		parts = nil
	}
	for i, text := range physical {
		text = strings.TrimSpace(text)
		next := formOf(text, physical[i+1:])
		inRecord := len(parts) > 0 && (current == logLine || current == eventRow)
		switch {
		case next == prose && !inRecord && isLogged(text):
			next = strayLogLine
		case inRecord && strings.HasPrefix(text, "Killed process") && strings.HasSuffix(parts[len(parts)-1], "memory:"):
			next = prose
		}
		if text == "" || next != prose || len(parts) == 0 || !takesMore(current, parts) {
			flush()
			current = next
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	flush()
	return lines
}

func takesMore(current form, parts []string) bool {
	switch current {
	case prose, eventRow, logLine, podRow:
		return true
	case field:
		return carriesOn.MatchString(parts[0])
	}
	return false
}

// group returns a named group of a match of the pattern.
func group(pattern *regexp.Regexp, match []string, name string) string {
	return match[pattern.SubexpIndex(name)]
}
