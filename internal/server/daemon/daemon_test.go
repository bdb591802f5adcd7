package daemon

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/trouve-sql/trouve/internal/server/rpcserver"
)

func TestCommandLine(t *testing.T) {
	const secret = "hunter2"
	for name, test := range map[string]struct {
		args, env string
		code      int
		want      string
	}{
		"help hides variables": {"--help", "TROUVE_SOME_SETTING=" + secret, 0, "--some-setting"},
		"version":              {"--version", "", 0, "demo "},
		"variable":             {"", "TROUVE_SOME_SETTING=a", exitFailed, "opened with a"},
		"flag beats variable":  {"--some-setting b", "TROUVE_SOME_SETTING=a", exitFailed, "opened with b"},
		"version is no switch": {"", "TROUVE_VERSION=1.2.3", exitFailed, "opened with"},
		"JSON log":             {"--log-format json", "", exitFailed, `"level":"ERROR","msg":"exiting"`},
		"bad variable":         {"", "TROUVE_INSECURE=maybe", exitBadFlag, "$TROUVE_INSECURE"},
		"unknown flag":         {"--setting=" + secret, "", exitBadFlag, "unknown flag: --setting"},
		"stray argument":       {secret, "", exitBadFlag, "flags only"},
		"bad log format":       {"--log-format xml", "", exitBadFlag, "text or json"},
		"bad log level":        {"--log-level loud", "", exitBadFlag, "debug, info"},
		"bad collector":        {"--otlp-endpoint localhost", "", exitFailed, "--otlp-endpoint must be"},
		"refused before Open":  {"--listen :0", "", exitBadFlag, "beyond loopback"},
	} {
		t.Run(name, func(t *testing.T) {
			if key, value, ok := strings.Cut(test.env, "="); ok {
				t.Setenv(key, value)
			}
			var setting string
			program := Program{
				Name: "demo", Listen: "127.0.0.1:0",
				AddFlags: func(fs *pflag.FlagSet) { fs.StringVar(&setting, "some-setting", "", "") },
				Open: func(context.Context, *slog.Logger) (rpcserver.Service, error) {
					return rpcserver.Service{}, errors.New("opened with " + setting)
				},
			}
			var output strings.Builder
			code := program.run(t.Context(), strings.Fields(test.args), &output, &output)
			if got := output.String(); code != test.code || !strings.Contains(got, test.want) || strings.Contains(got, secret) {
				t.Errorf("exit code %d and output:\n%s\nwant %d and %q, without %q", code, got, test.code, test.want, secret)
			}
		})
	}
}
