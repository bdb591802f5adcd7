package project

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// rootMarkers are the files and folders that only a project's own folder has.
var rootMarkers = []string{"environments.yml", "environments.yaml", ".trouve", "_clairtifacts", routingStem + ".py"}

// Find returns the folder of the project that dir lies in. That is dir itself if it
// has Trouves, an environments file or Trouve's state, or if no project lies above it.
//
// A folder above counts only if it has Trouves and also such a file or state, since
// almost any folder has a .py or .yml file two levels down. The search stays inside
// dir's Git repository. It also stops below the home folder and below any folder that
// all users can write to, because [Load] runs the Python files of what it finds.
func Find(ctx context.Context, dir string) string {
	if hasAny(dir, rootMarkers...) {
		return dir
	}
	current, _, err := readRoot(dir)
	if err != nil {
		return dir
	}
	above := dir
	for !hasAny(current, ".git") && current != filepath.Dir(current) {
		current = filepath.Dir(current)
		above = filepath.Join(above, "..")
		if isHomeOrShared(current) {
			break
		}
		if !hasAny(current, rootMarkers...) {
			continue
		}
		if hasTrouves(ctx, dir) || !hasTrouves(ctx, current) {
			break
		}
		return above
	}
	return dir
}

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func hasTrouves(ctx context.Context, dir string) bool {
	_, files, _ := discover(ctx, dir) // A folder that cannot be read has no files.
	return slices.ContainsFunc(files, func(f *file) bool { return f.role == roleTrouve })
}

func isHomeOrShared(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return true
	}
	// On Windows, every folder that can be written has all the write bits.
	if info.Mode().Perm()&0o002 != 0 && runtime.GOOS != "windows" {
		return true
	}
	home, _ := os.UserHomeDir() // Without a home folder, Stat fails.
	homeInfo, err := os.Stat(home)
	return err == nil && os.SameFile(info, homeInfo)
}
