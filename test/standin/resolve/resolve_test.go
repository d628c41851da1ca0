package resolve

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

// The expected values follow the comments on Container and SecurityContext in k8s.io/api.

func TestExpand(t *testing.T) {
	env := map[string]string{"A": "1", "EMPTY": "", "NESTED": "$(A)"}
	for text, want := range map[string]string{
		"$(A)$(A)":       "11",
		"<$(EMPTY)>":     "<>",
		"$(NESTED)":      "$(A)",
		"$$(A)":          "$(A)",
		"$$$(A)":         "$1",
		"$(seq $$N)":     "$(seq $$N)",
		"$A) ${A} $() $": "$A) ${A} $() $",
		"$(A $$":         "$(A $",
	} {
		if got := Expand(text, env); got != want {
			t.Errorf("Expand(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestDoublingEveryDollarProtectsAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("$()Aé "))).Draw(t, "text")
		if got := Expand(strings.ReplaceAll(text, "$", "$$"), map[string]string{"A": "1"}); got != text {
			t.Fatalf("got %q", got)
		}
	})
}

func TestCommand(t *testing.T) {
	image := v1.Config{Entrypoint: []string{"entry"}, Cmd: []string{"$(A)"}}
	for want, container := range map[string]corev1.Container{
		"entry $(A)": {},
		"entry 1":    {Args: []string{"$(A)"}},
		"own":        {Command: []string{"own"}},
		"own arg":    {Command: []string{"own"}, Args: []string{"arg"}},
	} {
		if got := strings.Join(Command(&container, image, map[string]string{"A": "1"}), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestIdentify(t *testing.T) {
	const passwd = "root:x:0:0::/root:/bin/sh\napp:x:10:20::/home/app:/bin/sh\n"
	for name, c := range map[string]struct {
		imageUser, pod, container string
		want                      Identity
		wantErr                   string
	}{
		"no user is root":            {want: Identity{Groups: []int{0}, Home: "/root"}},
		"a name is looked up":        {imageUser: "app", want: Identity{UID: 10, GID: 20, Groups: []int{20}, Home: "/home/app"}},
		"the image's group is used":  {imageUser: "5:6", want: Identity{UID: 5, GID: 6, Groups: []int{6}, Home: "/"}},
		"unless the user is changed": {imageUser: "5:6", pod: "runAsUser: 7", want: Identity{UID: 7, Groups: []int{0}, Home: "/"}},
		"the container wins": {
			pod: "{runAsUser: 0, runAsGroup: 2, fsGroup: 3, supplementalGroups: [4], runAsNonRoot: true}", container: "runAsUser: 9",
			want: Identity{UID: 9, GID: 2, Groups: []int{2, 3, 4}, Home: "/"},
		},
		"an unknown name":       {imageUser: "who", wantErr: "no user who"},
		"a root image":          {pod: "runAsNonRoot: true", wantErr: "image will run as root"},
		"root asked for":        {pod: "{runAsNonRoot: true, runAsUser: 0}", wantErr: "breaks non-root policy"},
		"a name proves nothing": {imageUser: "app", container: "runAsNonRoot: true", wantErr: "non-numeric user (app)"},
	} {
		t.Run(name, func(t *testing.T) {
			var pod corev1.Pod
			var container corev1.Container
			decode(t, c.pod, &pod.Spec.SecurityContext)
			decode(t, c.container, &container.SecurityContext)
			got, err := Identify(&pod, &container, c.imageUser, passwd)
			if (err != nil) != (c.wantErr != "") || err != nil && !strings.Contains(err.Error(), c.wantErr) {
				t.Fatalf("got error %v, want %q", err, c.wantErr)
			}
			got.Capabilities = 0
			if diff := cmp.Diff(c.want, got); err == nil && diff != "" {
				t.Error(diff)
			}
		})
	}
}

func decode[T any](t *testing.T, text string, into *T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyHarmlessCapabilitiesCanBeAdded(t *testing.T) {
	changes := corev1.Capabilities{Drop: []corev1.Capability{"ALL"}, Add: []corev1.Capability{"KILL", "SYS_ADMIN"}}
	if got := capabilityMask(changes); got != 1<<5 { // CAP_KILL in linux/capability.h
		t.Errorf("got the mask %#x", got)
	}
}
