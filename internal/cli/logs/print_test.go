package logs

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/internal/probe/protocol"
)

func TestPrinter(t *testing.T) {
	const log = "\x1b[31mred\x1b[0m\ttab\r\n\x1b]0;title\a\xff"
	a := attempt{Attempt: protocol.Attempt{Task: "map", Number: 1}, pod: &corev1.Pod{}, item: "a\nb"}
	for _, tc := range []struct {
		name    string
		printer *printer
		want    string
	}{
		{"a pipe gets the bytes", &printer{}, log},
		{"a terminal gets only text", &printer{terminal: true, labelled: true}, "[a b, attempt 1] red\ttab\n[a b, attempt 1]  ]0;title \ufffd\n"},
	} {
		var out strings.Builder
		tc.printer.out = &out
		if err := tc.printer.print(a, strings.NewReader(log)); err != nil || out.String() != tc.want {
			t.Errorf("%s: got %q, %v", tc.name, &out, err)
		}
	}
}

func TestAVeryLongLineIsBrokenAndNotLost(t *testing.T) {
	var out strings.Builder
	err := (&printer{out: &out, terminal: true}).print(attempt{}, strings.NewReader(strings.Repeat("x", 3*maxLineBytes+1)))
	if text := out.String(); err != nil || strings.Count(text, "x") != 3*maxLineBytes+1 || strings.Count(text, "\n") != 4 {
		t.Errorf("got %d bytes, %v", len(text), err)
	}
}
