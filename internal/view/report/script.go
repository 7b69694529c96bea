package report

import (
	"path"
	"strings"
)

// joinScript makes one module of a module and all that it imports, each after its
// own imports, since a mailed page can load no other file. The modules then share
// their top-level names, and a browser refuses the script if one is used twice.
func joinScript(main string) string {
	var script strings.Builder
	added := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if added[name] {
			return
		}
		added[name] = true
		var own strings.Builder
		importing := false // an import may take several lines
		for line := range strings.Lines(asset(name)) {
			if importing = importing || strings.HasPrefix(line, "import {"); !importing {
				own.WriteString(forPages(line))
			} else if _, imported, ends := strings.Cut(line, `} from "`); ends {
				add(path.Join(path.Dir(name), strings.TrimSuffix(imported, "\";\n")))
				importing = false
			}
		}
		script.WriteString(own.String())
	}
	add(main)
	return script.String()
}

// forPages leaves out a comment, and the word that exports a name.
func forPages(line string) string {
	text := strings.TrimLeft(line, " ")
	if strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/**") && strings.HasSuffix(text, "*/\n") {
		return ""
	}
	return strings.TrimPrefix(line, "export ")
}
