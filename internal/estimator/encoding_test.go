package estimator

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"
	"testing"
)

// storedProfile holds busyCluster(12) and one kill, as the first release wrote them.
// It must load for as long as format v1 is supported, so it is never written again.
const storedProfile = "testdata/profile-v1.bin"

func readStoredProfile(t failer) []byte {
	t.Helper()
	data, err := os.ReadFile(storedProfile)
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
	if !slices.Equal(data, storedBytes(t, &p)) {
		t.Error("the profile is stored differently from how it was loaded")
	}
	kept := p.Observations()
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
	checkBetween(t, "stored bytes", float64(len(storedBytes(t, &steady.Profile))), 0, 48<<10)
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

func TestDamagedProfilesAreRefused(t *testing.T) {
	data := readStoredProfile(t)
	damaged := [][]byte{[]byte("snugv2\n...."), append(slices.Clone(data), 0), withChecksum(make([]byte, maxStoredBytes))}
	for i := 0; i < len(data); i += 7 {
		flipped := slices.Clone(data)
		flipped[i] ^= 0x10
		damaged = append(damaged, flipped, data[:i], withChecksum(storedBody(data)[:i/2]))
	}
	p := &busyCluster(2).Profile
	for i, bad := range damaged {
		if err := p.UnmarshalBinary(bad); err == nil || p.Observed() != 2 {
			t.Fatalf("case %d gave error %v and left %d observations", i, err, p.Observed())
		}
	}
}

func storedBody(data []byte) []byte { return data[len(storeHeader) : len(data)-crc32.Size] }

func withChecksum(body []byte) []byte {
	data := append([]byte(storeHeader), body...)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// FuzzProfile checks that whatever loads can be used, even if someone made up its checksum.
func FuzzProfile(f *testing.F) {
	f.Add(storedBody(readStoredProfile(f)))
	small := newSyntheticCluster(Settings{})
	small.runMany(5, func() (Task, float64) { return sizedTask(100 * small.noise(1)), 100 })
	f.Add(storedBody(storedBytes(f, &small.Profile)))
	f.Fuzz(func(t *testing.T, body []byte) {
		var c syntheticCluster
		if c.UnmarshalBinary(withChecksum(body)) != nil {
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
