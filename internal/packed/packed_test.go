package packed

import (
	"bytes"
	"compress/flate"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func deflate(t *testing.T, plain []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := flate.NewWriter(&out, flate.BestSpeed)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(plain); err != nil || w.Close() != nil {
		t.Fatal("deflating:", err)
	}
	return out.Bytes()
}

func TestRoundTripKeepsAllButZeros(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := Table(rapid.MapOf(rapid.IntRange(0, 1<<30), rapid.Int64()).Draw(t, "table"))
		got, err := Decode(table.Encode())
		maps.DeleteFunc(table, func(_ int, number int64) bool { return number == 0 })
		if diff := cmp.Diff(table, got); err != nil || diff != "" {
			t.Fatalf("error %v, diff (-want +got):\n%s", err, diff)
		}
	})
}

func TestStoredFormatOpens(t *testing.T) {
	// One stored block (RFC 1951) that holds the zigzag varints 3, 1, 2 and -2.
	got, err := Decode([]byte{0x01, 0x04, 0x00, 0xfb, 0xff, 6, 2, 4, 3})
	if diff := cmp.Diff(Table{3: 1, 5: -2}, got); err != nil || diff != "" {
		t.Errorf("error %v, diff (-want +got):\n%s", err, diff)
	}
}

func TestCommonTablesAreSmall(t *testing.T) {
	if data := (Table{7: 0}).Encode(); data != nil {
		t.Errorf("a table of zeros takes %d bytes", len(data))
	}
	everyItemRetried := Table{}
	for index := range 100_000 {
		everyItemRetried[index] = 1
	}
	if size := len(everyItemRetried.Encode()); size > 1024 {
		t.Errorf("100,000 equal numbers take %d bytes", size)
	}
}

func TestDamagedTablesAreRefused(t *testing.T) {
	whole := Table{1: 5, 900: 7}.Encode()
	hugeGap := []byte{0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01, 2}
	for name, tc := range map[string]struct {
		data []byte
		want string
	}{
		"not deflated":           {[]byte("\xffplain"), "inflating"},
		"cut":                    {whole[:len(whole)/2], "inflating"},
		"an index with no value": {deflate(t, []byte{2}), "damaged"},
		"indexes out of order":   {deflate(t, []byte{8, 2, 3, 2}), "damaged"},
		"an index overflows":     {deflate(t, bytes.Repeat(hugeGap, 2)), "damaged"},
		"too large":              {deflate(t, make([]byte, maxDecodedBytes+1)), "larger than"},
	} {
		if _, err := Decode(tc.data); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: error %v, want one with %q", name, err, tc.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Table{0: 1, 9: -4}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := Decode(data)
		if err != nil {
			return
		}
		if _, err := Decode(table.Encode()); err != nil {
			t.Fatalf("an accepted table does not survive encoding: %v", err)
		}
	})
}
