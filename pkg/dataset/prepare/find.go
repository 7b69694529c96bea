package prepare

import (
	"fmt"
	"strings"

	"github.com/plearn/plearn/internal/suggest"
	"github.com/plearn/plearn/pkg/dataset"
)

// find returns the variable of this name or, failing that, the only one that
// has it in another letter case or after its layer.
func find(inputs []*dataset.Variable, name string) (*dataset.Variable, error) {
	var names, matches []string
	var found *dataset.Variable
	for _, v := range inputs {
		if v.Name == name {
			return v, nil
		}
		if strings.EqualFold(v.Name, name) || strings.EqualFold(v.Name, v.Layer+":"+name) {
			found, matches = v, append(matches, v.Name)
		}
		names = append(names, v.Name)
	}
	switch len(matches) {
	case 0:
		return nil, &dataset.InputError{Problem: fmt.Sprintf("no variable is named %q", name), Remedy: suggest.Remedy(name, names, "plearnctl inspect lists what was read")}
	case 1:
		return found, nil
	}
	return nil, &dataset.InputError{Problem: fmt.Sprintf("%q could be %s", name, strings.Join(matches, " or ")), Remedy: "give the whole name"}
}
