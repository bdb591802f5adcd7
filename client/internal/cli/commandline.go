package cli

import "strings"

// commandLine returns a command line that finds the same project and executor as
// this one did, for the user to copy.
func (a *app) commandLine(args ...string) string {
	if a.workspace.dir != "." && a.services.remote.executor == "" {
		args = append(args, "--project", a.workspace.dir)
	}
	if a.workspace.environments != "" {
		args = append(args, "--environments", a.workspace.environments)
	}
	if a.services.remote.executor != "" {
		args = append(args, "--executor", a.services.remote.executor)
	}
	words := []string{"trouve"}
	for _, arg := range args {
		words = append(words, shellWord(arg))
	}
	return strings.Join(words, " ")
}

func shellWord(s string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=@"
	if s != "" && strings.Trim(s, bare) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
