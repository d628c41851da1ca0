package estimator

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/go-cmp/cmp"
)

// v1File holds busyCluster(12) and one kill, as the first release wrote them.
// It must load for as long as format v1 is supported, so it is never written again.
const v1File = "testdata/profile-v1.bin"

func readStoredProfile(t failer) []byte {
	t.Helper()
	data, err := os.ReadFile(v1File)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return data
}

func TestFormatV1StillLoads(t *testing.T) {
	data := readStoredProfile(t)
	var p Profile
	if err := p.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	kept := p.Observations()
	if diff := cmp.Diff(kept, restarted(t, &p).Observations()); diff != "" || !bytes.HasPrefix(storedBytes(t, &p), []byte("snugv2\n")) {
		t.Errorf("it is not written back whole as v2:\n%s", diff)
	}
	if diff := cmp.Diff(busyCluster(12).Observations()[0].Measures, kept[0].Measures); diff != "" {
		t.Error(diff)
	}
	if last := kept[len(kept)-1]; len(kept) != 13 || last.Type != "align" || last.Measures[Memory] != NoLessThan(testGi) {
		t.Errorf("loaded %d observations, of which the last is %+v", len(kept), last)
	}
	// The samples were drawn around 1Gi plus the input.
	task := kept[0].Task
	task.InputBytes = testGi
	e, _ := p.Estimate(task, Memory, Settings{})
	checkBetween(t, "memory in Gi", e.Point/testGi, 1.7, 2.3)
	checkBetween(t, "scored tasks", float64(p.Accuracy(Memory, Settings{}).Scored), 11, 11)
}

func TestAFullProfileIsSmallAndCarriesOnAfterARestart(t *testing.T) {
	steady := busyCluster(storeCapacity)
	checkBetween(t, "stored bytes", float64(len(storedBytes(t, &steady.Profile))), 0, 52<<10)
	crashed := restarted(t, &steady.Profile)
	for i := range 30 {
		o := steady.fullObservation(storeCapacity + i)
		steady.Observe(o)
		crashed.Observe(o)
	}
	if !slices.Equal(storedBytes(t, &steady.Profile), storedBytes(t, crashed)) {
		t.Error("a restart changed what was learned")
	}
}

func TestTheLargestProfileFitsItsField(t *testing.T) {
	var p Profile
	for i := range storeCapacity {
		label := fmt.Sprintf("%064d", i)
		o := Observation{Task: Task{Type: label, Run: label, Image: label, Script: label, User: label, Parameters: label, Site: label, Queue: label}}
		o.Cores, o.SharedBytes, o.Submitted, o.InputBytes, o.InputKnown = math.Pi, math.Pi, math.Pi, math.Pi, true
		for target := range NumTargets {
			o.Measures[target], o.Granted[target], o.Declared[target] = Exactly(math.Pi), math.Pi, math.Pi
		}
		p.Observe(o)
	}
	// The schema bounds the field's length in base64.
	checkBetween(t, "stored bytes", float64(len(storedBytes(t, &p))), 0, maxStoredBytes*3/4)
	if diff := cmp.Diff(p.Observations(), restarted(t, &p).Observations()); diff != "" {
		t.Error(diff)
	}
}

func TestAProfileFromALaterMethodOpensAndIsScoredAgain(t *testing.T) {
	p := &busyCluster(30).Profile
	var later struct {
		Facts   map[string]cbor.RawMessage `cbor:"facts"`
		Method  string                     `cbor:"method"`
		Derived string                     `cbor:"derived"`
	}
	_ = cbor.Unmarshal(storedBody(storedBytes(t, p)), &later) // Derived does not fit, and is replaced
	later.Method, later.Derived, later.Facts["energy"] = "oracle", "anything", later.Facts["serial"]
	body, err := cbor.Marshal(later)
	if err != nil {
		t.Fatal(err)
	}
	var loaded Profile
	if err := loaded.UnmarshalBinary(withChecksum(storeHeader, body)); err != nil {
		t.Fatal(err)
	}
	want, _ := p.Estimate(sizedTask(testGi), Memory, Settings{})
	got, _ := loaded.Estimate(sizedTask(testGi), Memory, Settings{})
	if diff := cmp.Diff(want, got) + cmp.Diff(p.Observations(), loaded.Observations()); diff != "" {
		t.Error(diff)
	}
}

func TestDamagedProfilesAreRefused(t *testing.T) {
	damaged := [][]byte{withChecksum("snugv3\n", nil), withChecksum(storeHeader, make([]byte, maxStoredBytes))}
	for header, data := range map[string][]byte{v1Header: readStoredProfile(t), storeHeader: storedBytes(t, &busyCluster(12).Profile)} {
		damaged = append(damaged, append(slices.Clone(data), 0))
		for i := 0; i < len(data); i += 7 {
			flipped := slices.Clone(data)
			flipped[i] ^= 0x10
			damaged = append(damaged, flipped, data[:i], withChecksum(header, storedBody(data)[:i/8]))
		}
	}
	p := &busyCluster(2).Profile
	for i, bad := range damaged {
		if err := p.UnmarshalBinary(bad); err == nil || p.Observed() != 2 {
			t.Fatalf("case %d gave error %v and left %d observations", i, err, p.Observed())
		}
	}
}

func storedBody(data []byte) []byte { return data[len(storeHeader) : len(data)-crc32.Size] }

// FuzzProfile checks that whatever loads can be used, even if someone made up its checksum.
func FuzzProfile(f *testing.F) {
	f.Add(v1Header, storedBody(readStoredProfile(f)))
	small := newSyntheticCluster(Settings{})
	small.runMany(5, func() (Task, float64) { return sizedTask(100 * small.noise(1)), 100 })
	f.Add(storeHeader, storedBody(storedBytes(f, &small.Profile)))
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		var c syntheticCluster
		if c.UnmarshalBinary(withChecksum(header, body)) != nil {
			return
		}
		for _, target := range []Target{Runtime, Memory, CPU} {
			for _, method := range profileMethods {
				if e, ok := c.Estimate(sizedTask(150), target, Settings{Method: method}); ok {
					checkUsable(t, e, target)
				}
				c.Rules(target, Settings{Method: method})
			}
			c.teach(sizedTask(150), target, Exactly(100))
		}
	})
}
