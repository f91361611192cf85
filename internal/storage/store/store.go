// Package store finds, opens and creates files by name: on disk, behind HTTP, or in the store of a URL's scheme.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/storage/remote"
)

// Access is how remote files are reached.
type Access struct {
	Policy remote.Policy
	HTTP   *http.Client     // nil for the default
	Stores map[string]Mount // by scheme, in lower case
}

// A Mount is the store of one scheme.
type Mount struct {
	Service
	ReadOnly  bool
	NoBuckets bool // all of a URL after its scheme is the path
}

// A Key names an object in a store. Nothing above its bucket is ever listed.
type Key struct {
	Scheme, Bucket, Path string
	noBucket             bool
}

func (k Key) String() string {
	if k.noBucket {
		return k.Scheme + "://" + k.Path
	}
	return k.Scheme + "://" + k.Bucket + "/" + k.Path
}

// WithPath returns another key of the same bucket.
func (k Key) WithPath(path string) Key {
	k.Path = path
	return k
}

// ParseKey splits a URL. Its path is taken as it is, without decoding.
func ParseKey(name string) Key {
	_, rest, _ := strings.Cut(name, "://")
	bucket, path, _ := strings.Cut(rest, "/")
	return Key{Scheme: remote.Scheme(name), Bucket: bucket, Path: path}
}

// Service is a dataset.Store as this layer sees it. What the store cannot do gives errors.ErrUnsupported.
type Service interface {
	Open(context.Context, remote.Policy, Key) (*remote.Object, error)
	Size(context.Context, remote.Policy, Key) (int64, error)
	// List yields the objects whose keys start with the given one.
	List(context.Context, remote.Policy, Key) iter.Seq2[Entry, error]
	Create(ctx context.Context, policy remote.Policy, key Key, replace bool) (Output, error)
	// Rewrite starts an object that takes the place and the attributes of the version with that ETag.
	// Once there is another version, it or Commit gives remote.ErrChanged.
	Rewrite(ctx context.Context, policy remote.Policy, key Key, etag string, notes fault.Notes) (Output, error)
	Remove(context.Context, remote.Policy, Key) error
}

// An Entry is a file that was found.
type Entry struct {
	Name    string   // its path or URL, secrets included
	Size    int64    // -1 if unknown
	Folders []string // those on its path that may be partitions, outermost first

	Modified time.Time // zero if unknown
}

// Output is a file that appears on Commit, or not at all.
type Output interface {
	io.Writer
	Commit() error
	// Abort does nothing after Commit.
	Abort()
}

// IsURL reports whether name is that of a remote file.
func IsURL(name string) bool { return remote.Scheme(name) != "" }

// named puts a file's name before an error.
func named(err error, name string) error { return fault.InFile(err, remote.Redact(name)) }

// clients names the options that serve the clouds of Google and Azure.
var clients = map[string]string{"gs": "inlaygcs.Client", "az": "inlayazure.Client"}

// service returns the store of a URL, and the URL's key there.
func (a *Access) service(name string) (Service, Key, error) {
	key := ParseKey(name)
	mount, mounted := a.Stores[key.Scheme]
	isS3 := key.Scheme == "s3"
	switch {
	case mount.NoBuckets:
		_, path, _ := strings.Cut(name, "://")
		key = Key{Scheme: key.Scheme, Path: strings.TrimPrefix(path, "/"), noBucket: true}
	case isS3 && remote.Redact(name) != name && strings.ContainsAny(key.Bucket, ":@?"):
		return nil, key, errors.New("an s3:// URL cannot hold credentials")
	case isS3 && key.Bucket == "":
		return nil, key, errors.New("the URL names no bucket")
	case isS3 && !mounted:
		return nil, key, errors.New("s3:// needs a client: pass the option inlays3.Client")
	case !mounted && clients[remote.Cloud(name)] != "":
		return nil, key, fault.Unsupported("%s:// needs a client: pass the option %s", key.Scheme, clients[remote.Cloud(name)])
	case !mounted:
		return nil, key, fault.Unsupported("%s:// is not http://, https://, s3://, gs:// or one of Azure's, and no store was given for it", key.Scheme)
	}
	return mount.Service, key, nil
}

// OpenURL opens a remote file.
func (a *Access) OpenURL(ctx context.Context, name string) (*remote.Object, error) {
	if remote.IsHTTP(name) {
		object, err := remote.OpenHTTP(ctx, a.HTTP, name, a.Policy)
		return object, named(err, name)
	}
	service, key, err := a.service(name)
	if err != nil {
		return nil, named(err, name)
	}
	object, err := service.Open(ctx, a.Policy, key)
	return object, named(err, name)
}

// Create starts a file on disk or in a store. Unless replace is set, a name that is taken gives fs.ErrExist.
// A name inside a Delta table is refused.
func (a *Access) Create(ctx context.Context, name string, replace bool) (Output, error) {
	if !IsURL(name) {
		if err := RefuseLocalDelta(name); err != nil {
			return nil, named(err, name)
		}
		return createFile(name, replace)
	}
	service, key, err := a.writable(ctx, name)
	if err == nil && (key.Path == "" || strings.HasSuffix(key.Path, "/")) {
		err = errors.New("the URL names a folder, not an object")
	}
	if err == nil {
		err = a.refuseRemoteDelta(ctx, service, key)
	}
	if err != nil {
		return nil, named(err, name)
	}
	return service.Create(ctx, a.Policy, key, replace)
}

// Rewrite starts the next version of an object in a store, which OpenURL has opened under that name.
// The notes say which of its attributes could not be kept.
func (a *Access) Rewrite(ctx context.Context, name string, old *remote.Object, notes fault.Notes) (Output, error) {
	service, key, err := a.writable(ctx, name)
	if err == nil {
		err = a.refuseRemoteDelta(ctx, service, key)
	}
	if err != nil {
		return nil, named(err, name)
	}
	return service.Rewrite(ctx, a.Policy, key, old.ETag(), notes)
}

func (a *Access) writable(_ context.Context, name string) (Service, Key, error) {
	if remote.IsHTTP(name) {
		return nil, Key{}, fmt.Errorf("%w: HTTP is for reading only", errors.ErrUnsupported)
	}
	if scheme := remote.Scheme(name); a.Stores[scheme].ReadOnly {
		return nil, Key{}, fault.Unsupported("the store of %s:// is for reading only", scheme)
	}
	return a.service(name)
}
