// Package resolve works out, by the kubelet's rules, what a container runs and as whom.
package resolve

import (
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"
)

// Command combines a container's command and arguments with its image's.
func Command(container *corev1.Container, image v1.Config, env map[string]string) []string {
	var words []string
	if len(container.Command) == 0 {
		words = append(words, image.Entrypoint...)
		if len(container.Args) == 0 {
			return append(words, image.Cmd...)
		}
	}
	for _, list := range [][]string{container.Command, container.Args} {
		for _, word := range list {
			words = append(words, Expand(word, env))
		}
	}
	return words
}

// Expand replaces $(NAME) where NAME is defined, and $$ with $. All else stays as it is.
func Expand(text string, env map[string]string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		name, rest, closed := strings.Cut(strings.TrimPrefix(after, "("), ")")
		value, defined := env[name]
		switch isReference := closed && strings.HasPrefix(after, "("); {
		case isReference && defined:
			text = rest
		case isReference:
			value, text = "$("+name+")", rest
		default:
			value, text = "$", strings.TrimPrefix(after, "$")
		}
		out.WriteString(value)
	}
}
