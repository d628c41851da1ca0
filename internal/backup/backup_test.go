package backup

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const small = `{"format": "snug.dev/backup/v1", "ruleSets": [{"namespace": "lab", "name": "rna", "spec": {"mode": "Recommend"}}]}`

func TestReadAsShellsSaveIt(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(small))
	_ = w.Close()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(small + "\r\n")
	for name, text := range map[string]string{
		"plain": small, "gzip": zipped.String(), "UTF-16": wide, "BOM": "\ufeff\n" + small, "reordered": `{"taskProfiles": [], ` + small[1:],
	} {
		file, err := Read(strings.NewReader(text))
		if err != nil || !Detect([]byte(text)) || file.RuleSets[0].Spec.Mode != "Recommend" {
			t.Errorf("%s: read %+v, %v", name, file, err)
		}
	}
}

func TestRefuseWhatWouldBeLost(t *testing.T) {
	for want, text := range map[string]string{
		`"snug.dev/backup/v2" is unknown`: strings.Replace(small, "v1", "v2", 1),
		`unknown field "mood"`:            strings.Replace(small, "mode", "mood", 1),
		`"" is unknown`:                   `{"ruleSets": []}`,
		"cut short":                       small[:len(small)-3],
		"more follows":                    small + small,
	} {
		if _, err := Read(strings.NewReader(text)); !Detect([]byte(text)) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %s", err, want)
		}
	}
	if Detect([]byte(`{"name": "montage", "schemaVersion": "1.5"}`)) {
		t.Error("a trace was taken for a backup")
	}
}
