// Package webui serves the page of `trouve docs`: a project's lineage and its
// runs. It only reads, and asks the services through package client.
//
// The page is the plain ES modules and CSS in page/, embedded as they are.
package webui

import (
	"context"
	"embed"
	"io/fs"
	"net/http"
	"sync"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/client/project"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

//go:embed page
var embedded embed.FS

// Config says what the page shows.
type Config struct {
	// Name is what the project is called.
	Name string
	// Load reads the project afresh, and its environment, which may be nil. Calls
	// do not overlap.
	Load func(context.Context) (*project.Project, *trouvev1.Environment, error)
	// Vars override the environment's. Load must set them in the environment that it returns.
	Vars map[string]string
	// RunsIn limits the lists of runs to one environment. Empty means all.
	RunsIn string
	// Hosts are the names that the page may be asked for.
	Hosts Hosts

	Planner  *client.Planner
	Executor *client.Executor
}

type server struct {
	Config
	loading sync.Mutex
}

// New returns the handler of the page and of the data that it fetches.
func New(c Config) http.Handler {
	page, err := fs.Sub(embedded, "page")
	if err != nil {
		panic(err) // the name is a constant
	}
	s := &server{Config: c}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /api/catalog.json", s.serveCatalog)
	mux.HandleFunc("GET /api/runs", s.serveRuns)
	mux.HandleFunc("GET /api/history", s.serveHistory)
	mux.HandleFunc("GET /api/run", s.serveRun)
	return guard(c.Hosts, mux)
}
