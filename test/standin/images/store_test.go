package images

import (
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

func imageWith(t *testing.T, text string) v1.Image {
	t.Helper()
	image, err := crane.Image(map[string][]byte{"etc/text": []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func expectText(t *testing.T, store Store, image, want string) {
	t.Helper()
	found, err := store.Get(image)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(found.Root, "etc", "text")
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", image, got, err, want)
	}
}

func TestANameLeadsToTheLastImageLoadedUnderIt(t *testing.T) {
	store, archive := Store{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "image.tar")
	for _, text := range []string{"old", "new", "new"} {
		if err := crane.Save(imageWith(t, text), "tool", archive); err != nil {
			t.Fatal(err)
		}
		if _, err := store.Load(archive); err != nil {
			t.Fatal(err)
		}
		for _, spelling := range []string{"tool", "tool:latest", "docker.io/library/tool"} {
			expectText(t, store, spelling, text)
		}
	}
	if _, err := store.Get("tool:other"); !errors.Is(err, ErrNotLoaded) {
		t.Errorf("another tag gives %v", err)
	}
}

func TestLoadNamesAFileThatIsNoArchive(t *testing.T) {
	if _, err := (Store{Dir: t.TempDir()}).Load("store.go"); err == nil || !strings.Contains(err.Error(), "store.go is neither") {
		t.Errorf("got %v", err)
	}
}

func TestPullFromLoopback(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New())
	defer server.Close()
	store, image := Store{Dir: t.TempDir()}, server.Listener.Addr().String()+"/tool:1"
	if err := errors.Join(crane.Push(imageWith(t, "pulled"), image), store.Pull(t.Context(), image)); err != nil {
		t.Fatal(err)
	}
	expectText(t, store, image, "pulled")
}

func TestOnlyLoopbackCountsAsLocal(t *testing.T) {
	for registry, want := range map[string]bool{
		"localhost:5000": true, "127.0.0.1": true, "[::1]:5000": true,
		"index.docker.io": false, "localhost.example.com": false, "192.0.2.1:5000": false,
	} {
		if got := onLoopback(registry); got != want {
			t.Errorf("onLoopback(%q) = %v", registry, got)
		}
	}
}
