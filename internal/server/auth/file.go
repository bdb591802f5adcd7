package auth

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// minTokenLength keeps out tokens that could be guessed.
const minTokenLength = 16

var (
	variable = regexp.MustCompile(`^\$\{(\w+)\}$`)
	// headerWord matches what a gRPC header can carry as one word.
	headerWord = regexp.MustCompile(`^[!-~]*$`)
	// yamlLine finds the position in one of the YAML library's errors.
	yamlLine = regexp.MustCompile(`line (\d+):`)
)

// LoadTokens reads a tokens file, which is a YAML list:
//
//	# A token is the text itself, or ${NAME} for a variable of the process.
//	- token: ${NIGHTLY_TOKEN}
//	  environments: [prod, staging] # or ["*"] for all
//
// Its errors never quote the file, any part of which may be a misplaced token.
func LoadTokens(path string) (*Tokens, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the tokens file: %w", err)
	}
	entries, err := parseList(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%s: a tokens file must be one YAML list, each entry with `token` and `environments`",
			path, lineOf(err))
	}
	tokens := &Tokens{}
	for _, entry := range entries {
		if err := tokens.add(&entry); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, entry.Line, err)
		}
	}
	return tokens, nil
}

// parseList returns the entries of the one list in text. It ignores empty
// documents, such as the one after a closing "---".
func parseList(text []byte) ([]yaml.Node, error) {
	var entries []yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var list []yaml.Node
		err := decoder.Decode(&list)
		switch {
		case errors.Is(err, io.EOF) && len(entries) > 0:
			return entries, nil
		case err != nil:
			return nil, err
		case len(list) > 0 && len(entries) > 0:
			return nil, fmt.Errorf("line %d: a second list", list[0].Line)
		}
		entries = append(entries, list...)
	}
}

func lineOf(err error) string {
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil {
		return match[1]
	}
	return "1"
}

func (t *Tokens) add(node *yaml.Node) error {
	var entry struct {
		Token        string               `yaml:"token"`
		Environments []string             `yaml:"environments"`
		Unknown      map[string]yaml.Node `yaml:",inline"`
	}
	if node.Decode(&entry) != nil || len(entry.Unknown) > 0 {
		return errors.New("an entry takes two keys, once each: `token`, which is text, and `environments`, which is a list")
	}
	if len(entry.Environments) == 0 || slices.Contains(entry.Environments, "") {
		return errors.New(`name the environments that the token may use, or give ["*"] for all`)
	}
	token, err := resolve(entry.Token)
	if err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(token))
	if t.find(digest) != nil {
		return errors.New("an earlier entry has the same token: list all of its environments there")
	}
	t.grants = append(t.grants, grant{digest, entry.Environments})
	return nil
}

// resolve returns the token that a value in the file stands for.
func resolve(value string) (string, error) {
	token := strings.TrimSpace(value)
	if match := variable.FindStringSubmatch(token); match != nil {
		token = strings.TrimSpace(os.Getenv(match[1]))
		if token == "" {
			return "", fmt.Errorf("the token comes from $%s, which is not set", match[1])
		}
	}
	if len(token) < minTokenLength || !headerWord.MatchString(token) {
		return "", fmt.Errorf("a token needs %d or more ASCII characters and no spaces: `openssl rand -hex 32` makes one",
			minTokenLength)
	}
	return token, nil
}
