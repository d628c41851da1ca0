package recommend

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const setResources = "set-resources"

// profile is the mapping in a Snakemake profile. It is kept as nodes, so that the user's text stays as it is.
type profile struct{ *yaml.Node }

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func (p profile) get(key string) *yaml.Node {
	for pair := range slices.Chunk(p.Content, 2) {
		if pair[0].Value == key && len(pair) == 2 && pair[1].Tag != "!!null" {
			return cmp.Or(pair[1].Alias, pair[1])
		}
	}
	return nil
}

func (p profile) set(key string, value *yaml.Node) {
	for pair := range slices.Chunk(p.Content, 2) {
		if pair[0].Value == key {
			pair[1] = value
			return
		}
	}
	p.Content = append(p.Content, scalar(key), value)
}

// entries writes a setting as NAME=VALUE or RULE:NAME=VALUE. A profile can give that list, or a mapping.
func entries(node *yaml.Node, prefix string) (list []string) {
	switch {
	case node == nil:
	case node.Kind == yaml.ScalarNode:
		return []string{node.Value}
	case node.Kind == yaml.SequenceNode:
		for _, entry := range node.Content {
			list = append(list, entry.Value)
		}
	default:
		var values map[string]yaml.Node
		_ = node.Decode(&values) // This resolves merge keys. readProfile has decoded all of it before.
		for _, key := range slices.Sorted(maps.Keys(values)) {
			value := cmp.Or(values[key].Alias, new(values[key]))
			if _, err := strconv.ParseFloat(value.Value, 64); value.Kind != yaml.ScalarNode {
				list = append(list, entries(value, key+":")...)
			} else if err == nil && value.ShortTag() == "!!str" {
				list = append(list, prefix+key+"='"+value.Value+"'") // As Snakemake does, to keep it text.
			} else {
				list = append(list, prefix+key+"="+value.Value)
			}
		}
	}
	return list
}

func (p profile) resourcesOf(rule string) (lines string) {
	for _, entry := range entries(p.get(setResources), "") {
		if rest, ok := strings.CutPrefix(entry, rule+":"); ok {
			lines += rest + "\n"
		}
	}
	return lines
}

func (p profile) defaultResources() string {
	return "\n" + strings.Join(entries(p.get("default-resources"), ""), "\n")
}

// setResource leaves set-resources as a list, which shares nothing with the rest of the profile.
func (p profile) setResource(rule, name, expression string) {
	prefix, list := rule+":"+name+"=", &yaml.Node{Kind: yaml.SequenceNode}
	others := slices.DeleteFunc(entries(p.get(setResources), ""), func(entry string) bool { return strings.HasPrefix(entry, prefix) })
	for _, entry := range append(others, prefix+expression) {
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: entry, Style: yaml.DoubleQuotedStyle})
	}
	p.set(setResources, list)
}

func (p profile) addRetries(more int) error {
	key := "retries"
	if p.get("restart-times") != nil {
		key = "restart-times"
	}
	own, err := strconv.Atoi(cmp.Or(p.get(key), scalar("0")).Value)
	if err != nil {
		return fmt.Errorf("the profile's %s must be a number: %w", key, err)
	}
	p.set(key, scalar(strconv.Itoa(own+more)))
	return nil
}

func (p profile) encode() (string, error) {
	inline(p.Node)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(p.Node)
	return text.String(), err
}

// inline replaces each alias, whose anchor may have been in a part that is gone.
func inline(node *yaml.Node) {
	node.Anchor = ""
	for i, child := range node.Content {
		node.Content[i] = cmp.Or(child.Alias, child)
		inline(node.Content[i])
	}
}

// readProfile reads the first of the folders that holds a profile. With none, the profile is empty.
func readProfile(folders ...string) (p profile, found bool, err error) {
	p = profile{&yaml.Node{Kind: yaml.MappingNode}}
	var paths []string
	for _, folder := range folders {
		paths = append(paths, existing(filepath.Join(folder, "config.v9+.yaml"), filepath.Join(folder, "config.v8+.yaml"), filepath.Join(folder, "config.yaml"))...)
	}
	if len(paths) == 0 {
		return p, false, nil
	}
	text, err := readText(paths[0])
	if err != nil || writtenBySnug(text) {
		return p, true, err
	}
	var values map[string]any // Decoding refuses a key that is repeated, and an alias within itself.
	var document yaml.Node
	if err := cmp.Or(yaml.Unmarshal([]byte(text), &values), yaml.Unmarshal([]byte(text), &document)); err != nil {
		return p, true, fmt.Errorf("%s: %w", paths[0], err)
	}
	if len(values) > 0 {
		p.Node = document.Content[0]
		p.Style = 0
	}
	return p, true, p.resolvePaths(filepath.Dir(paths[0]))
}

// resolvePaths keeps the profile's scripts in reach from another folder. Snakemake looks for them beside the profile.
func (p profile) resolvePaths(folder string) error {
	folder, err := filepath.Abs(folder)
	for pair := range slices.Chunk(p.Content, 2) {
		if path := filepath.Join(folder, pair[1].Value); path != folder && len(existing(path)) > 0 {
			pair[1].Value = path
		}
	}
	return err
}

// ownProfile returns what a new workflow profile must repeat: the workflow's default profile, which it
// replaces, and the keys of the general profile that it hides. That one is a folder, a name, "none" or "".
func ownProfile(roots []string, general string) (profile, error) {
	var defaults, others []string
	for _, root := range roots {
		defaults = append(defaults, filepath.Join(root, "profiles", "default"), filepath.Join(root, "workflow", "profiles", "default"))
	}
	own, _, err := readProfile(defaults...)
	if err != nil || general == "none" {
		return own, err
	}
	home, _ := os.UserHomeDir() // Without one, there is no profile to find in it.
	shelves := []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "snakemake"), "/etc/xdg/snakemake"}
	if general == "" {
		for _, root := range roots {
			shelves = append(shelves, root, filepath.Join(root, "profiles"), filepath.Join(root, "workflow", "profiles"), filepath.Join(root, "config"))
		}
		for _, shelf := range shelves {
			folders, _ := os.ReadDir(shelf) // Most are not there.
			for _, folder := range folders {
				others = append(others, filepath.Join(shelf, folder.Name()))
			}
		}
		return own, refuseToHide(own, others)
	}
	hidden, found, err := readProfile(general, filepath.Join(shelves[0], general), filepath.Join(shelves[1], general))
	if err == nil && !found {
		err = fmt.Errorf("--profile: there is no config.yaml in %s, or under that name in %s", general, shelves[0])
	}
	for _, key := range []string{setResources, "default-resources", "retries", "restart-times"} {
		if own.get(key) == nil && hidden.get(key) != nil {
			own.set(key, hidden.get(key))
		}
	}
	return own, err
}

// refuseToHide fails if the user may be passing Snakemake a profile whose resources the new one would hide.
func refuseToHide(own profile, folders []string) error {
	for _, folder := range folders {
		if other, _, _ := readProfile(folder); own.get(setResources) == nil && other.get(setResources) != nil {
			return fmt.Errorf("the profile %s sets resources, which snug's would hide: if you use it, pass --profile %[1]s, and else --profile none", folder)
		}
	}
	return nil
}
