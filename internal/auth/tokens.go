package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// grant is one entry of a tokens file. The file holds only digests, so it gives no token away.
type grant struct {
	Name   string  `yaml:"name"`
	Scopes []Scope `yaml:"scopes,flow"`
	// Prefix is a node, to tell one that was left blank from none, which opens every session.
	Prefix yaml.Node `yaml:"prefix,omitempty"`
	SHA256 string    `yaml:"sha256"`
}

type digest = [sha256.Size]byte

// parseGrants reads every document, as files that were joined have several.
func parseGrants(text string) (all []grant, _ error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for decoder.KnownFields(true); ; {
		var grants []grant
		if err := decoder.Decode(&grants); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, fmt.Errorf("%w (the file must be a YAML list and nothing else, spaced with plain spaces)", err)
		}
		all = append(all, grants...)
	}
}

func parseTokens(text string) (map[digest]*Caller, error) {
	grants, err := parseGrants(text)
	if err != nil {
		return nil, err
	}
	callers := map[digest]*Caller{}
	for i, g := range grants {
		caller := &Caller{Name: g.Name, Scopes: g.Scopes}
		sum, err := hex.DecodeString(g.SHA256)
		switch unknown := func(s Scope) bool { return s != Read && s != Serve && s != Admin }; {
		case g.Name == "":
			return nil, fmt.Errorf("entry %d has no name", i+1)
		case len(g.Scopes) == 0 || slices.ContainsFunc(g.Scopes, unknown):
			return nil, fmt.Errorf("%q needs scopes from read, serve and admin", g.Name)
		case !g.Prefix.IsZero() && (g.Prefix.Decode(&caller.Prefix) != nil || caller.Prefix == ""):
			return nil, fmt.Errorf("%q needs one text as its prefix, or no such line to reach every session", g.Name)
		case err != nil || len(sum) != sha256.Size:
			return nil, fmt.Errorf("%q needs sha256, the digest of its token in 64 hex digits", g.Name)
		case callers[digest(sum)] != nil:
			return nil, fmt.Errorf("%q has the same token as %q", g.Name, callers[digest(sum)].Name)
		}
		callers[digest(sum)] = caller
	}
	return callers, nil
}

// Mint adds a new token for a caller to a tokens file, and returns it.
func Mint(path string, caller Caller) (token string, err error) {
	token = "paceline_" + rand.Text()
	sum := sha256.Sum256([]byte(token))
	granted := grant{Name: caller.Name, Scopes: caller.Scopes, SHA256: hex.EncodeToString(sum[:])}
	if caller.Prefix != "" {
		granted.Prefix.SetString(caller.Prefix)
	}
	entry, err := yaml.Marshal([]grant{granted})
	if err != nil {
		return "", err
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	entry = append([]byte("\n"), entry...)
	if callers, err := parseTokens(string(before) + string(entry)); err != nil || callers[sum] == nil {
		return "", errors.Join(fmt.Errorf("%s is not a list to which a token can be added", path), err)
	}
	// It appends, as a server that read the file half rewritten would turn callers away.
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return "", err
	}
	_, err = file.Write(entry)
	return token, errors.Join(err, file.Close())
}
