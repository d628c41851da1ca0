// Package templates is the method of Goyeneche, Terstyanszky, Delaitre and Winter,
// "Improving Grid computing performance prediction using weighted templates".
//
// A [Template] says which past tasks are similar to a new one, [Peers] summarises
// them, and [Levels] learns which template to believe. Callers keep the tasks.
package templates

import "strings"

// Template is a set of characteristics. Tasks that agree on all of them are
// similar.
type Template uint8

// The characteristics. The first three are the paper's first set.
const (
	ByType Template = 1 << iota
	ByUser
	ByParameters
	BySite
	ByQueue
	ByCores
)

const (
	// NumCharacteristics counts the characteristics.
	NumCharacteristics = len(characteristicNames)
	// Count is the number of templates, the empty one included.
	Count Template = 1 << NumCharacteristics

	firstSet = ByType | ByUser | ByParameters
)

var characteristicNames = [...]string{"type", "user", "parameters", "site", "queue", "cores"}

// String names the characteristics, as in "type+user". The empty template is "all".
func (t Template) String() string {
	var names []string
	for i, name := range characteristicNames {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "all"
	}
	return strings.Join(names, "+")
}

// Within reports whether every characteristic of t is also one of other.
func (t Template) Within(other Template) bool { return t&^other == 0 }
