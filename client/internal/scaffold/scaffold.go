// Package scaffold writes the files of a new project.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Environments is the name of the project's environments file, and Environment
// the one environment in it, which is a sandbox.
const (
	Environments = "environments.yml"
	Environment  = "dev"
)

//go:embed all:project
var files embed.FS

// Result lists paths relative to the project.
type Result struct {
	Created []string `json:"created"`
	Kept    []string `json:"kept"` // they existed, and were not touched
}

// Write creates a project in dir, and never replaces a file. If dir has an
// environments file it writes nothing, as the sample Trouves would be built
// wherever that file points.
func Write(dir string) (Result, error) {
	result := Result{Created: []string{}, Kept: []string{}}
	for _, name := range []string{Environments, "environments.yaml"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			result.Kept = append(result.Kept, name)
			return result, nil
		}
	}
	err := fs.WalkDir(files, "project", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := filepath.FromSlash(path[len("project/"):])
		err = create(filepath.Join(dir, name), path)
		switch {
		case err == nil:
			result.Created = append(result.Created, name)
		case errors.Is(err, fs.ErrExist):
			result.Kept = append(result.Kept, name)
		default:
			return err
		}
		return nil
	})
	return result, err
}

func create(path, template string) error {
	content, err := files.ReadFile(template)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
