// Command server runs the Grafana contract as a pod for the end-to-end tests.
package main

import (
	"log"
	"net/http"
	"os"
	"time"

	"kneepoint/tests/harness/grafanacontract"
)

func main() {
	routes := http.NewServeMux()
	routes.Handle("/", grafanacontract.NewHandler(os.Getenv("TOKEN")))
	// A Grafana at this sub-path has lost its database.
	routes.HandleFunc("/broken/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message":"Failed to get annotations"}`, http.StatusInternalServerError)
	})
	server := http.Server{
		Addr:              ":3000",
		Handler:           routes,
		ReadHeaderTimeout: 10 * time.Second,
	}
	log.Fatal(server.ListenAndServe())
}
