// Package backup is the file that snug export writes and snug import restores.
package backup

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
)

const (
	formatPrefix = "snug.dev/backup/"
	// Format names the version of the file. Every later release must read it.
	Format = formatPrefix + "v1"
	// HeadBytes is how much of a file's start Detect needs.
	HeadBytes = 4096
	// maxBytes holds tens of thousands of profiles.
	maxBytes = 2 << 30
)

// File is a whole backup. It leaves out status, which the operator derives from the rest.
type File struct {
	Format   string                                   `json:"format"`
	RuleSets []Object[v1alpha1.EstimationRuleSetSpec] `json:"ruleSets"`
	Profiles []Object[v1alpha1.TaskProfileSpec]       `json:"taskProfiles"`
}

// Object is what is kept of one object.
type Object[Spec any] struct {
	Namespace   string            `json:"namespace"`
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Spec        Spec              `json:"spec"`
}

// New returns an empty backup.
func New() *File {
	return &File{Format, []Object[v1alpha1.EstimationRuleSetSpec]{}, []Object[v1alpha1.TaskProfileSpec]{}}
}

// ObjectOf leaves out the metadata that belongs to one cluster or to kubectl.
func ObjectOf[Spec any](meta metav1.ObjectMeta, spec Spec) Object[Spec] {
	annotations := maps.Clone(meta.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return Object[Spec]{meta.Namespace, meta.Name, meta.Labels, annotations, spec}
}

// signature matches the first key, and the format unless some tool has put the keys in another order.
var signature = regexp.MustCompile(`^\s*\{\s*(?:"ruleSets"|"taskProfiles"|"format"\s*:\s*"(` + regexp.QuoteMeta(formatPrefix) + `[^"]*)")`)

// Detect reports whether a file that begins so is a backup, of any version.
func Detect(head []byte) bool {
	text, err := unpack(bytes.NewReader(head))
	return err == nil && signature.Match(startOf(text))
}

// Read reads a backup, which may have been gzipped or saved by a shell as UTF-16.
// It refuses what it does not understand, since that would be lost.
func Read(r io.Reader) (*File, error) {
	text, err := unpack(r)
	if err != nil {
		return nil, err
	}
	if match := signature.FindSubmatch(startOf(text)); match != nil && match[1] != nil && string(match[1]) != Format {
		return nil, unknownFormat(string(match[1]))
	}
	limited := &io.LimitedReader{R: text, N: maxBytes}
	decoder := json.NewDecoder(limited)
	decoder.DisallowUnknownFields()
	var file File
	switch err := decoder.Decode(&file); {
	case limited.N == 0:
		return nil, errors.New("the backup is larger than 2 GiB: export one namespace at a time")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the backup is cut short")
	case err != nil:
		return nil, fmt.Errorf("the backup is damaged, or comes from a later version: %w", err)
	case file.Format != Format:
		return nil, unknownFormat(file.Format)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("the backup should end after %d bytes, but more follows or its checksum is wrong", decoder.InputOffset())
	}
	return &file, nil
}

func unpack(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return bufio.NewReader(transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))), nil
}

func startOf(text *bufio.Reader) []byte {
	const enough = 128
	start, _ := text.Peek(enough) // A shorter file gives what it has.
	return start
}

func unknownFormat(format string) error {
	return fmt.Errorf("the format %.40q is unknown to this version, which reads %q: upgrade snug", format, Format)
}
