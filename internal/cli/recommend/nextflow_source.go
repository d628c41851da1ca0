package recommend

import (
	"regexp"
	"slices"
	"strings"
)

// This file finds what bears on a process in a pipeline's text. It does not evaluate Groovy, so it
// gathers all that may apply, from every profile: a doubt then leaves a process alone.

var (
	comment       = regexp.MustCompile(`(?m)^[ \t]*(//.*|/\*(?s:.*?)\*/)`)
	processHeader = regexp.MustCompile(`(?m)^\s*process\s+(\w+)\s*\{`)
	scriptStart   = regexp.MustCompile(`(?m)^\s*(script|shell|exec)\s*:|"""|'''`)
	includeList   = regexp.MustCompile(`\binclude\s*\{([^}]*)\}`)
	aliasing      = regexp.MustCompile(`(\w+)\s+as\s+(\w+)`)
	selectorStart = regexp.MustCompile(`\bwith(Name|Label)\s*:\s*(!?\s*(?:'[^']*'|"[^"]*"|[^\s{]+))\s*\{`)
	statement     = regexp.MustCompile(`(?m)(?:^|[{;])[ \t]*(?:process\.)?` +
		`(memory|time|cpus|disk|errorStrategy|maxRetries|clusterOptions|executor|label)(?:[ \t]*=[ \t]*|[ \t]+|\b)([^\s:=.\w]|\b\w)`)
	trailingComment = regexp.MustCompile(`(?m)\s//.*`)
)

// passage is some of a pipeline's text.
type passage struct {
	// directives holds the values that are given to each directive.
	directives map[string][]string
	// code is the text without those values.
	code string
}

func (p *passage) add(other passage) {
	p.code += "\n" + other.code
	for name, values := range other.directives {
		p.directives[name] = append(p.directives[name], values...)
	}
}

func parsePassage(text string) passage {
	p := passage{directives: map[string][]string{}}
	for at := statement.FindStringSubmatchIndex(text); at != nil; at = statement.FindStringSubmatchIndex(text) {
		name, end := text[at[2]:at[3]], at[4]+valueLength(text[at[4]:], "\n;")
		p.directives[name] = append(p.directives[name], strings.TrimSpace(trailingComment.ReplaceAllString(text[at[4]:end], "")))
		p.code, text = p.code+text[:at[2]], text[end:]
	}
	p.code += text
	return p
}

// valueLength finds the first of the ends, or the first closing bracket, that is outside all brackets.
func valueLength(text, ends string) int {
	depth := 0
	for i, r := range text {
		if strings.ContainsRune("{([", r) {
			depth++
		} else if strings.ContainsRune("})]", r) {
			depth--
		}
		if depth < 0 || depth == 0 && strings.ContainsRune(ends, r) {
			return i
		}
	}
	return len(text)
}

// selection is the part of a configuration under withName or withLabel.
type selection struct {
	byLabel bool
	pattern string
	passage
}

func (s selection) mayMatch(names []string, labelled bool) bool {
	pattern := strings.Trim(s.pattern, `'"`)
	if labelled {
		pattern = strings.NewReplacer("(?:", "(?:", ":", "_").Replace(pattern)
	}
	expression, err := regexp.Compile("^(?:" + pattern + ")$")
	return err != nil || strings.ContainsAny(pattern, `!\`) || strings.Contains(pattern, "${") || slices.ContainsFunc(names, expression.MatchString)
}

// nextflowSource is a pipeline's processes and configuration.
type nextflowSource struct {
	// definitions and aliases can have several entries for a name, from different modules.
	definitions map[string][]passage
	aliases     map[string][]string
	general     passage
	selections  []selection
	// onSlurm says that the site's own configuration has been seen, and has Slurm run the tasks.
	onSlurm bool
}

func parseNextflow(files []sourceFile) *nextflowSource {
	s := &nextflowSource{definitions: map[string][]passage{}, aliases: map[string][]string{}, general: parsePassage("")}
	for _, file := range files {
		if text := comment.ReplaceAllString(file.text, ""); strings.HasSuffix(file.path, ".nf") {
			s.addScript(text)
		} else {
			executors := s.addConfig(text).directives["executor"]
			s.onSlurm = s.onSlurm || file.named && !strings.Contains(text, "profiles") && slices.ContainsFunc(executors, isSlurm)
		}
	}
	return s
}

func isSlurm(executor string) bool { return strings.Trim(executor, `'"`) == "slurm" }

func (s *nextflowSource) addScript(text string) {
	for _, list := range includeList.FindAllStringSubmatch(text, -1) {
		for _, alias := range aliasing.FindAllStringSubmatch(list[1], -1) {
			s.aliases[alias[2]] = append(s.aliases[alias[2]], alias[1])
		}
	}
	// A script's braces need not match, so a process is taken to last until the next.
	bodies := processHeader.Split(text, -1)[1:]
	for i, header := range processHeader.FindAllStringSubmatch(text, -1) {
		head := scriptStart.Split(bodies[i], 2)[0]
		definition := parsePassage(head)
		definition.code += bodies[i][len(head):]
		s.definitions[header[1]] = append(s.definitions[header[1]], definition)
	}
}

// addConfig returns the part that applies to every process.
func (s *nextflowSource) addConfig(text string) passage {
	var outside string
	for at := selectorStart.FindStringSubmatchIndex(text); at != nil; at = selectorStart.FindStringSubmatchIndex(text) {
		end := at[1] + valueLength(text[at[1]:], "")
		if body := text[at[1]:end]; end == len(text) || selectorStart.MatchString(body) {
			outside, text = outside+text[:at[1]], text[at[1]:] // A bracket in a string hides where the block ends.
		} else {
			s.selections = append(s.selections, selection{text[at[2]:at[3]] == "Label", text[at[4]:at[5]], parsePassage(body)})
			outside, text = outside+text[:at[0]], text[end+1:]
		}
	}
	general := parsePassage(outside + text)
	s.general.add(general)
	return general
}

// process gathers all that may apply to a task type. It reports false if there is no such process.
func (s *nextflowSource) process(taskType string, labelled bool) (passage, bool) {
	taskType = strings.ReplaceAll(taskType, ".", ":")
	// In a pod's label, any underscore may have been a colon.
	names := []string{taskType, taskType[strings.LastIndex(taskType, ":")+1:]}
	for i, r := range taskType {
		if labelled && r == '_' {
			names = append(names, taskType[i+1:])
		}
	}
	for _, name := range slices.Clone(names) {
		names = append(names, s.aliases[name]...)
	}
	all, found := parsePassage(""), false
	for _, name := range slices.Compact(names) {
		for _, definition := range s.definitions[name] {
			all.add(definition)
			found = true
		}
	}
	all.add(s.general)
	labels, computed := slices.Clone(all.directives["label"]), false
	for i, label := range labels {
		computed = computed || !plainText.MatchString(strings.Trim(label, "()"))
		labels[i] = strings.Trim(label, `('")`)
	}
	for _, selected := range s.selections {
		if selected.byLabel && (computed || selected.mayMatch(labels, false)) || !selected.byLabel && selected.mayMatch(names, labelled) {
			all.add(selected.passage)
		}
	}
	return all, found
}
