package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"github.com/spf13/cobra"
	"google.golang.org/api/option"

	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/inlayazure"
	"github.com/inlay-go/inlay/inlaygcs"
	"github.com/inlay-go/inlay/inlays3"
	"github.com/inlay-go/inlay/internal/storage/remote"
)

// remoteFlags says how URLs are reached.
type remoteFlags struct {
	options   []dataset.RemoteOption
	endpoint  string
	anonymous bool

	firstUse sync.Once
	cloud    string // the one that has the endpoint
}

func (r *remoteFlags) register(cmd *cobra.Command) {
	r.options = []dataset.RemoteOption{
		inlays3.LazyClient(func() (*s3.Client, error) { return r.connectToS3(cmd) }),
		inlaygcs.LazyClient(func() ([]option.ClientOption, error) { return r.googleOptions(cmd) }),
		inlayazure.LazyClient(func(host string) (*service.Client, error) { return r.connectToAzure(cmd, host) }),
	}
	inSection(cmd, "Remote files", func() {
		// This is checked on use, since the message for a bad flag would quote any password in it.
		cmd.Flags().StringVar(&r.endpoint, "endpoint", "", "the `URL` of a server in place of Amazon's, Google's or Azure's")
		cmd.Flags().BoolVar(&r.anonymous, "anonymous", false, "read a public bucket without credentials")
		onCount(cmd, "retries", 0, "repeat a failed request this often (default 5)", adding(&r.options, dataset.Retries))
		funcFlag(cmd, "stall-timeout", "TIME", "repeat a request that is silent for this long (default 10s)", r.setStallTimeout)
	})
}

func (r *remoteFlags) setStallTimeout(text string) error {
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return errors.New("want a duration, such as 30s")
	}
	r.options = append(r.options, dataset.StallTimeout(max(timeout, time.Millisecond)))
	return nil
}

// isEndpoint reports whether text is the HTTP URL of a host, with nothing secret in it.
func isEndpoint(text string) bool {
	address, err := url.Parse(text)
	return err == nil && remote.IsHTTP(text) && address.Host != "" && remote.Redact(text) == text
}

// claimEndpoint gives --endpoint to a cloud. It refuses one that is no URL, or that would get the credentials of several clouds.
func (r *remoteFlags) claimEndpoint(cmd *cobra.Command, cloud string) error {
	if r.endpoint == "" {
		return nil
	}
	if !isEndpoint(r.endpoint) {
		return usageError("--endpoint takes a URL such as http://localhost:9000, without credentials or a query")
	}
	inArguments := slices.ContainsFunc(cmd.Flags().Args(), func(name string) bool {
		named := remote.Cloud(name)
		return named != "" && named != cloud
	})
	// The arguments do not tell all, since a Delta log can name files in any cloud.
	r.firstUse.Do(func() { r.cloud = cloud })
	if inArguments || r.cloud != cloud {
		return usageError("--endpoint cannot serve the URLs of several clouds; " +
			"set AWS_ENDPOINT_URL, STORAGE_EMULATOR_HOST or AZURE_STORAGE_CONNECTION_STRING")
	}
	return nil
}

// googleOptions leaves the credentials to the SDK, unless there are to be none.
func (r *remoteFlags) googleOptions(cmd *cobra.Command) (options []option.ClientOption, err error) {
	if err := r.claimEndpoint(cmd, "gs"); err != nil {
		return nil, err
	}
	if r.endpoint != "" {
		options = append(options, option.WithEndpoint(r.endpoint))
	}
	// Whoever sees a token can use it, so none is sent in the clear. Such servers are emulators.
	if r.anonymous || remote.Scheme(r.endpoint) == "http" {
		options = append(options, option.WithoutAuthentication())
	}
	return options, nil
}

func (r *remoteFlags) connectToAzure(cmd *cobra.Command, host string) (*service.Client, error) {
	if err := r.claimEndpoint(cmd, "az"); err != nil {
		return nil, err
	}
	environment := inlayazure.Environment{}.WithEndpoint(r.endpoint)
	if r.anonymous {
		environment = environment.WithoutCredentials()
	}
	return environment.Connect(host)
}

// connectToS3 reads the AWS environment variables and files, as the AWS command does.
func (r *remoteFlags) connectToS3(cmd *cobra.Command) (*s3.Client, error) {
	if err := r.claimEndpoint(cmd, "s3"); err != nil {
		return nil, err
	}
	loaded, err := config.LoadDefaultConfig(cmd.Context(), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("reading the AWS configuration: %w", err)
	}
	client := s3.NewFromConfig(loaded, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		if r.anonymous {
			o.Credentials = aws.AnonymousCredentials{}
		}
		if r.endpoint != "" {
			o.BaseEndpoint = &r.endpoint
		}
		// Few servers but Amazon's have a host name for each bucket.
		if o.BaseEndpoint != nil {
			o.UsePathStyle = true
		}
	})
	return client, nil
}
