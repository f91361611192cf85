package format

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Application is the writer that a footer's created_by names, as "<application> version <version> (build <hash>)".
type Application struct {
	Name    string // in lower case; "" if the writer is anonymous
	Version []int  // major and minor; nil if it is not given
}

var versionPattern = regexp.MustCompile(`^\S+ version (\d+)(?:\.(\d+))?`)

// ParseCreatedBy takes created_by apart. Any text is accepted, since few writers keep to the form.
func ParseCreatedBy(createdBy string) Application {
	createdBy = strings.ToLower(createdBy)
	name, _, _ := strings.Cut(createdBy, " ")
	parts := versionPattern.FindStringSubmatch(createdBy)
	if parts == nil {
		return Application{Name: name}
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2]) // 0 if it is absent
	return Application{Name: name, Version: []int{major, minor}}
}

// Before reports whether the application is older than a version. One that gives no version is older than all.
func (a Application) Before(version ...int) bool { return slices.Compare(a.Version, version) < 0 }

// IsArrowGo reports whether the application is arrow-go. Other libraries call themselves parquet-go too, but give no version.
func (a Application) IsArrowGo() bool { return a.Name == "parquet-go" && a.Version != nil }

// HasUnsortedKeys reports whether a file has Variants from a writer that does not sort the keys of their objects.
func (m *FileMetaData) HasUnsortedKeys() bool {
	isVariant := func(e SchemaElement) bool { return e.Logical.Kind == Variant }
	return strings.HasPrefix(m.CreatedBy, "DuckDB") && slices.ContainsFunc(m.Schema, isVariant)
}
