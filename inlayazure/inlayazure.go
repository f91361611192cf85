// Package inlayazure lets package dataset read, list and write in Azure Blob Storage and Data Lake Storage.
// It is a package of its own so that only programs which import it link Azure's SDK.
//
// It serves the schemes az, abfs, abfss, wasb and wasbs, and each takes both forms of URL:
//
//	az://container/path
//	abfss://container@account.dfs.core.windows.net/path
//
// The scheme does not choose the protocol: that is the client's, and HTTPS unless it was told otherwise.
package inlayazure

import (
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"

	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/internal/storage/remote"
	"github.com/inlay-go/inlay/internal/table/settings"
)

// Client returns the option that sends the requests for Azure's URLs through the client of one account.
// An azblob.Client gives that with its method ServiceClient. A URL that names another account is an error.
//
// The client gives the endpoint and the credentials. Its retries are not used: see [dataset.Retries]
// and [dataset.StallTimeout].
func Client(client *service.Client) dataset.RemoteOption {
	return use(NewStore(client))
}

// LazyClient is [Client] for any number of accounts, and for a program that may never meet one. The first URL
// of each account calls connect, and its client or its error then serves for all. The host is that of the
// account's blobs, such as account.blob.core.windows.net, or "" for a URL that names only a container.
//
//	inlayazure.LazyClient(inlayazure.Environment{}.Connect)
func LazyClient(connect func(host string) (*service.Client, error)) dataset.RemoteOption {
	return use(lazyStore(connect))
}

func use(s *Store) dataset.RemoteOption {
	var options []dataset.RemoteOption
	for _, scheme := range remote.AzureSchemes {
		options = append(options, dataset.UseStore(scheme, s))
	}
	return settings.Func(func(all *settings.Settings) {
		for _, option := range options {
			option.ApplyDataset(all)
		}
	})
}
