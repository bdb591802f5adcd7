package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/yaml"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

// These tests need no container engine and no cluster. They render the files in
// deploy/, and hold the result against the programs that it is to run.

// checkSettings fails unless a command takes every one of the arguments, and has
// a flag for every TROUVE_* variable.
func checkSettings(t *testing.T, program string, args []string, variables map[string]string) {
	t.Helper()
	args = slices.Clone(args)
	for name, value := range variables {
		if flag, ok := strings.CutPrefix(name, "TROUVE_"); ok {
			args = append(args, "--"+strings.ToLower(strings.ReplaceAll(flag, "_", "-"))+"="+value)
		}
	}
	// With --help the flags are parsed and nothing starts.
	harness.Run(t, harness.Command(t, t.TempDir(), program, append(args, "--help")...))
}

// images returns the program that each target of the Dockerfile runs.
func images(t *testing.T) map[string]string {
	t.Helper()
	programs := map[string]string{}
	for stage := range strings.SplitSeq(readFile(t, "deploy/Dockerfile"), "\nFROM ") {
		if match := regexp.MustCompile(`(?s)^\S+ AS (\S+).*ENTRYPOINT \["/?(.+)"\]`).FindStringSubmatch(stage); match != nil {
			programs[match[1]] = match[2]
		}
	}
	return programs
}

func TestDockerContextHoldsTheSources(t *testing.T) {
	t.Parallel()
	root := testserver.Root(t)
	packages := regexp.MustCompile(`\./\w+/cmd/[\w-]+`).FindAllString(readFile(t, "deploy/Dockerfile"), -1)
	if len(packages) != len(images(t)) || len(packages) == 0 {
		t.Fatalf("the Dockerfile builds %v for the images %v", packages, images(t))
	}
	list := exec.Command("go", append([]string{"list", "-C", root, "-deps"}, packages...)...)
	list.Env = append(os.Environ(), "GOWORK=off")
	context := strings.Fields(readFile(t, "deploy/Dockerfile.dockerignore"))
	for path := range strings.FieldsSeq(harness.Run(t, list)) {
		inside, ok := strings.CutPrefix(path, module+"/")
		if top, _, _ := strings.Cut(inside, "/"); ok && !slices.Contains(context, "!"+top) {
			t.Errorf("Dockerfile.dockerignore leaves out %s", inside)
		}
	}
}

func TestCompose(t *testing.T) {
	t.Parallel()
	rendered := harness.Run(t, harness.Command(t, testserver.Root(t),
		testserver.Tool(t, "docker-compose"), "--file", "deploy/compose.yaml", "config", "--format", "json"))
	var project struct {
		Services map[string]struct {
			Build       struct{ Target string }
			Command     []string
			Environment map[string]string
			Ports       []struct {
				HostIP string `json:"host_ip"`
			}
		}
	}
	if err := json.Unmarshal([]byte(rendered), &project); err != nil {
		t.Fatal(err)
	}
	count := map[string]int{}
	for name, service := range project.Services {
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port beyond loopback", name)
			}
		}
		if target := service.Build.Target; target != "" {
			checkSettings(t, images(t)[target], service.Command, service.Environment)
			count[target]++
		}
	}
	if got, want := fmt.Sprint(count), "map[cli:1 executor:3 planner:1]"; got != want {
		t.Errorf("the images in use are %s, want %s", got, want)
	}
}

func TestComposeEnvironmentReachesASandbox(t *testing.T) {
	t.Parallel()
	host, port, _ := strings.Cut(harness.StartSandbox(t).Addr, ":")
	dir, here := t.TempDir(), strings.NewReplacer("host: sandbox", "host: "+host, "port: 7080", "port: "+port)
	environments := here.Replace(readFile(t, "deploy/environments.yml"))
	if !strings.Contains(environments, "host: "+host+"\n  port: "+port) {
		t.Fatalf("the file does not name the sandbox of compose.yaml:\n%s", environments)
	}
	executor := harness.StartExecutor(t, "--environments", harness.WriteFile(t, t.TempDir(), "environments.yml", environments))
	harness.WriteFile(t, dir, "shop/core/answer.sql", "select 42 as n")
	harness.Run(t, harness.Command(t, dir, "trouve", "run", "--planner", harness.StartPlanner(t).Addr, "--executor", executor.Addr))
}

// manifests holds Kubernetes objects by name.
type manifests struct {
	deployments map[string]appsv1.Deployment
	services    map[string]corev1.Service
	budgets     map[string]policyv1.PodDisruptionBudget
	configMaps  map[string]corev1.ConfigMap
}

// decodeAll returns the objects of one kind. A field that Kubernetes does not
// know is an error.
func decodeAll[T any](t *testing.T, rendered, kind string) map[string]T {
	t.Helper()
	objects := map[string]T{}
	for document := range strings.SplitSeq(rendered, "\n---\n") {
		var header struct {
			Kind     string
			Metadata struct{ Name string }
		}
		var object T
		if err := yaml.Unmarshal([]byte(document), &header); err != nil {
			t.Fatal(err)
		}
		if header.Kind != kind {
			continue
		}
		if err := yaml.UnmarshalStrict([]byte(document), &object); err != nil {
			t.Fatalf("%s %s: %v", kind, header.Metadata.Name, err)
		}
		objects[header.Metadata.Name] = object
	}
	return objects
}

func TestKubernetes(t *testing.T) {
	t.Parallel()
	rendered := harness.Run(t, harness.Command(t, testserver.Root(t), testserver.Tool(t, "kubectl"), "kustomize", "deploy/kubernetes"))
	m := manifests{
		decodeAll[appsv1.Deployment](t, rendered, "Deployment"),
		decodeAll[corev1.Service](t, rendered, "Service"),
		decodeAll[policyv1.PodDisruptionBudget](t, rendered, "PodDisruptionBudget"),
		decodeAll[corev1.ConfigMap](t, rendered, "ConfigMap"),
	}
	for _, name := range []string{"trouve-planner", "trouve-executor"} {
		t.Run(name, func(t *testing.T) { m.check(t, name) })
	}
	dir := t.TempDir()
	harness.WriteFile(t, dir, "environments.yml", readFile(t, "deploy/kubernetes/environments.yml"))
	harness.WriteFile(t, dir, "shop/core/answer.sql", "select 42 as n")
	harness.Run(t, harness.Command(t, dir, "trouve", "plan", "--env", "prod")) // planning does not log in
}

func (m manifests) check(t *testing.T, name string) {
	pod := m.deployments[name].Spec.Template
	const label = "app.kubernetes.io/name"
	if pod.Labels[label] != name || m.services[name].Spec.Selector[label] != name || m.budgets[name].Spec.Selector.MatchLabels[label] != name {
		t.Fatal("the Service and the disruption budget must select the Deployment's pods")
	}
	container := pod.Spec.Containers[0]
	checkSettings(t, container.Image, container.Args, nil)
	for _, source := range container.EnvFrom {
		if source.ConfigMapRef != nil {
			checkSettings(t, container.Image, nil, m.configMaps[source.ConfigMapRef.Name].Data)
		}
	}
	for _, want := range []string{
		fmt.Sprintf("--listen=:%d", m.services[name].Spec.Ports[0].Port),
		fmt.Sprintf("--health-listen=:%d", container.ReadinessProbe.GRPC.Port),
	} {
		if !slices.Contains(container.Args, want) {
			t.Errorf("the container's arguments lack %s", want)
		}
	}
	for _, arg := range container.Args {
		_, path, _ := strings.Cut(arg, "=")
		mounted := func(m corev1.VolumeMount) bool {
			return m.MountPath == filepath.Dir(path) && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name })
		}
		if filepath.IsAbs(path) && !slices.ContainsFunc(container.VolumeMounts, mounted) {
			t.Errorf("no volume holds the file of %s", arg)
		}
	}
}
