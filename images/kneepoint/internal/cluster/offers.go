package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/samber/lo"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"kneepoint/images/kneepoint/internal/spec"
)

// An offer is a Lease, as a right to list ConfigMaps would show a client every result and application.
// The admission policy kneepoint-client reads the label.
const (
	offerLabel      = "kneepoint.io/offer"
	offerAnnotation = "kneepoint.io/order"
)

// Order is one part of a trial, for a client outside the cluster to send.
type Order struct {
	// Version is that of the cluster's Kneepoint.
	Version              string
	Run, Study, Workflow string
	// Namespace is where the part is to be saved.
	Namespace string
	Load      spec.Load
	// Secrets are those whose values the client must be given, as it may not read them.
	Secrets             []spec.SecretKey
	Trial, Stream, Part int
	Rate                int
	DurationS, WarmupS  int
	// Node is the measured node at which the load is to enter, and Hosts are its addresses.
	Node  string
	Hosts []string
	Ports NodePorts
	// HasNeighbours is set if the workflow measures other lanes or variants too.
	HasNeighbours bool
}

// Offer is an order that is waiting for a client, or being carried out by one.
type Offer struct {
	Order
	lease *coordinationv1.Lease
}

// Holder names the client that has taken the offer, if one has.
func (o Offer) Holder() string { return lo.FromPtr(o.lease.Spec.HolderIdentity) }

// Heartbeat changes whenever the holder renews the offer. It is by the holder's clock, so only the change means anything.
func (o Offer) Heartbeat() string { return lo.FromPtr(o.lease.Spec.RenewTime).String() }

// SameTrial reports whether two orders are parts of one trial.
func (o Order) SameTrial(other Order) bool {
	return o.Namespace == other.Namespace && o.Trial == other.Trial
}

// MakeOffer offers an order to the clients, until it is withdrawn or its workflow is deleted.
func (c *Cluster) MakeOffer(ctx context.Context, order Order, workflowUID string) error {
	encoded, err := json.Marshal(order)
	if err != nil {
		return err
	}
	_, err = c.Client.CoordinationV1().Leases(c.Home).Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{
		Name:            fmt.Sprintf("%s.trial-%d-part-%d", order.Namespace, order.Trial, order.Part),
		Labels:          labels.Set{offerLabel: order.Namespace},
		Annotations:     map[string]string{offerAnnotation: string(encoded)},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "argoproj.io/v1alpha1", Kind: "Workflow", Name: order.Workflow, UID: types.UID(workflowUID)}},
	}}, metav1.CreateOptions{})
	return ignoreExisting(err)
}

// Offers returns those of every run.
func (c *Cluster) Offers(ctx context.Context) (offers []Offer, err error) {
	leases, err := c.Client.CoordinationV1().Leases(c.Home).List(ctx, metav1.ListOptions{LabelSelector: offerLabel})
	if err != nil {
		return nil, err
	}
	for _, lease := range leases.Items {
		offer := Offer{lease: &lease}
		// One that can't be read must not hold up the other runs'.
		if json.Unmarshal([]byte(lease.Annotations[offerAnnotation]), &offer.Order) == nil {
			offers = append(offers, offer)
		}
	}
	return offers, nil
}

// Hold takes an offer, or renews it. It fails if the offer has changed since it was listed, so only one client gets it.
func (c *Cluster) Hold(ctx context.Context, offer Offer, holder string) error {
	lease := offer.lease.DeepCopy()
	lease.Spec.HolderIdentity, lease.Spec.RenewTime = &holder, new(metav1.NowMicro())
	_, err := c.Client.CoordinationV1().Leases(c.Home).Update(ctx, lease, metav1.UpdateOptions{})
	return err
}

// WithdrawOffers removes the offers for a run's namespace, which makes their clients stop.
func (c *Cluster) WithdrawOffers(ctx context.Context, namespace string) error {
	leases := c.Client.CoordinationV1().Leases(c.Home)
	found, err := leases.List(ctx, metav1.ListOptions{LabelSelector: labels.Set{offerLabel: namespace}.String()})
	if err != nil {
		return err
	}
	for _, lease := range found.Items {
		err = errors.Join(err, ignoreMissing(leases.Delete(ctx, lease.Name, metav1.DeleteOptions{})))
	}
	return err
}
