package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

const (
	clientAccount = "kneepoint-client"
	// clientFolder is the one ConfigMap that the account may read in a run's namespace.
	clientFolder = "kneepoint.app"
)

// NodePorts are where every node takes a run's load, and the requests for its start barrier.
type NodePorts struct{ Target, Barrier int }

// AdmitClients lets clients outside the cluster save their parts in a run's namespace, and read a user's packed application.
func (c *Cluster) AdmitClients(ctx context.Context, namespace string, packed []byte) error {
	if err := c.bindAccount(ctx, namespace, clientAccount); err != nil || packed == nil {
		return err
	}
	_, err := c.Client.CoreV1().ConfigMaps(namespace).Create(ctx, folderConfigMap(clientFolder, nil, packed), metav1.CreateOptions{})
	return ignoreExisting(err)
}

// ClientFolder returns the application that AdmitClients put in a namespace.
func (c *Cluster) ClientFolder(ctx context.Context, namespace string) (packed []byte, err error) {
	stored, err := c.Client.CoreV1().ConfigMaps(namespace).Get(ctx, clientFolder, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return stored.BinaryData[folder.PackedKey], nil
}

// NodePort returns the port that every node has open for one of a Service's.
func NodePort(service *corev1.Service, port int) int {
	found, _ := lo.Find(service.Spec.Ports, func(each corev1.ServicePort) bool {
		return int(each.Port) == port && each.Protocol != corev1.ProtocolUDP
	})
	return int(found.NodePort)
}

// CloseToClients removes what opened a run's namespace to the nodes' network, and the clients' rights in it.
func (c *Cluster) CloseToClients(ctx context.Context, namespace string) error {
	failure := ignoreMissing(c.Client.RbacV1().RoleBindings(namespace).Delete(ctx, clientAccount, metav1.DeleteOptions{}))
	for _, name := range []string{spec.OutsideTarget, spec.OutsideBarrier} {
		failure = errors.Join(failure,
			ignoreMissing(c.Client.CoreV1().Services(namespace).Delete(ctx, name, metav1.DeleteOptions{})),
			ignoreMissing(c.Client.NetworkingV1().NetworkPolicies(namespace).Delete(ctx, name, metav1.DeleteOptions{})))
	}
	return failure
}

// ClientKubeconfig returns a kubeconfig with a new token of the clients' account. An empty server means this connection's.
func (c *Cluster) ClientKubeconfig(ctx context.Context, server string, lifetime time.Duration) (kubeconfig []byte, expires time.Time, err error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(lifetime.Seconds()))}}
	granted, err := c.Client.CoreV1().ServiceAccounts(c.Home).CreateToken(ctx, clientAccount, request, metav1.CreateOptions{})
	if err != nil {
		return nil, expires, fmt.Errorf("asking for a token of the account %s in the namespace %s: %w", clientAccount, c.Home, err)
	}
	own := rest.CopyConfig(c.config)
	if err := rest.LoadTLSFiles(own); err != nil {
		return nil, expires, err
	}
	kubeconfig, err = clientcmd.Write(clientcmdapi.Config{
		CurrentContext: clientAccount,
		Contexts:       map[string]*clientcmdapi.Context{clientAccount: {Cluster: clientAccount, AuthInfo: clientAccount, Namespace: c.Home}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{clientAccount: {Token: granted.Status.Token}},
		Clusters: map[string]*clientcmdapi.Cluster{clientAccount: {
			Server: lo.CoalesceOrEmpty(server, own.Host), CertificateAuthorityData: own.CAData, TLSServerName: own.ServerName, InsecureSkipTLSVerify: own.Insecure,
		}},
	})
	return kubeconfig, granted.Status.ExpirationTimestamp.Time, err
}

func ignoreMissing(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
