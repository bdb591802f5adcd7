package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/client/internal/webui"
	"github.com/trouve-sql/trouve/client/project"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

type browsing struct {
	host      string
	port      uint16
	noBrowser bool
	vars      pairs
	output    string
}

func newDocs(a *app) *cobra.Command {
	var flags browsing
	cmd := &cobra.Command{
		Use:   "docs",
		Short: "Show lineage and runs in the browser",
		Long: `Serve a page with the project's graph, each Trouve's docs, SQL and history, and
runs as they happen. It only reads. Reload the page to see edits to the project.`,
		Example: `  trouve docs
  trouve docs --env prod --executor trouve.internal:7071
  trouve docs --port 0 --no-browser`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.docs(cmd.Context(), flags) },
	}
	cmd.Flags().StringVar(&flags.host, "host", "127.0.0.1", "the `address` to listen on; beyond loopback, anyone who reaches it can read the page")
	cmd.Flags().Uint16Var(&flags.port, "port", 8741, "the `port` to listen on, or 0 for any that is free")
	cmd.Flags().BoolVar(&flags.noBrowser, "no-browser", false, "do not open a browser")
	cmd.Flags().Var(&flags.vars, "var", "a value for {{ var('name') }} (repeatable)")
	addOutput(cmd, &flags.output)
	return cmd
}

func (a *app) docs(ctx context.Context, flags browsing) error {
	config, err := a.docsConfig(ctx, flags.vars)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(flags.host, strconv.Itoa(int(flags.port))))
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --host", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	config.Hosts = webui.Hosts{Names: []string{flags.host}, AnyAddress: !address.IP.IsLoopback()}
	if config.Hosts.AnyAddress {
		a.log.Warnf("--host %s is open to other machines, and the page has no login: whoever reaches it can read the project's SQL and runs", flags.host)
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if err := a.showPage("http://"+address.String()+"/", flags); err != nil {
		return errors.Join(err, listener.Close())
	}

	server := &http.Server{Handler: webui.New(config), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // nothing in flight is worth waiting for
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// docsConfig fails on mistakes in the flags. Those in the project are for the
// page to show.
func (a *app) docsConfig(ctx context.Context, vars pairs) (c webui.Config, err error) {
	if err := a.checkProject(); err != nil {
		return c, err
	}
	if _, err := a.optionalEnvironment(ctx); err != nil {
		return c, err
	}
	dir, err := filepath.Abs(a.project)
	if err != nil {
		return c, err
	}
	c = webui.Config{Name: filepath.Base(dir), Load: a.reload, Vars: vars, RunsIn: a.envName()}
	if c.Planner, err = a.planner(); err != nil {
		return c, err
	}
	if c.Executor, err = a.executor(ctx); err != nil {
		return c, err
	}
	c.Executor.RetryTimeout = 5 * time.Second // the page says what is wrong, and asks again
	return c, nil
}

func (a *app) reload(ctx context.Context) (*project.Project, *trouvev1.Environment, error) {
	env, err := a.optionalEnvironment(ctx)
	if err != nil {
		return nil, nil, err
	}
	loaded, err := a.load(ctx, env, os.Stderr)
	return loaded, env, err
}

// optionalEnvironment is for commands that can do without one: it returns nil if
// the user named none and there is no default.
func (a *app) optionalEnvironment(ctx context.Context) (*trouvev1.Environment, error) {
	env, err := a.environment(ctx, a.envName())
	missing := errors.Is(err, envfile.ErrNotFound) || client.Reason(err) == "ENVIRONMENT_NOT_FOUND"
	if missing && a.envName() == "" {
		a.log.Infof("No environment, as none is named dev")
		return nil, nil
	}
	return env, err
}

// showPage prints the page's address, and opens it.
func (a *app) showPage(url string, flags browsing) error {
	a.log.Infof("Serving the page until you press Ctrl-C")
	if !flags.noBrowser {
		browser.Stdout = os.Stderr
		go func() { // some browsers return only when they are closed
			if err := browser.OpenURL(url); err != nil {
				a.log.Infof("Cannot open a browser (%v): open the address yourself", err)
			}
		}()
	}
	if flags.output == "text" {
		a.out.Linef("%s", url)
	} else if err := a.out.JSON(map[string]string{"url": url}); err != nil {
		return err
	}
	return a.out.Flush()
}
