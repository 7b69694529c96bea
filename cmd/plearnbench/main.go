// Plearnbench measures plearn's speed and accuracy. Run it from a checkout:
//
//	go run ./cmd/plearnbench speed genome:287x62198
//	go run ./cmd/plearnbench accuracy
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/pkg/simulate"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop)
	if rootCommand().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{Use: "plearnbench", Short: "Measure plearn's speed and accuracy", SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(speedCommand(), accuracyCommand(), directionsCommand(), calibrateCommand(), paperCommand())
	return root
}

var shapePattern = regexp.MustCompile(`^([a-z0-9+-]+):(\d{1,9})x(\d{1,9})$`)

// parseShape reads KIND:NxP, where KIND is one of plearnctl simulate's.
func parseShape(shape string) (simulate.Design, error) {
	parts := shapePattern.FindStringSubmatch(strings.ToLower(shape))
	if parts == nil {
		return simulate.Design{}, fmt.Errorf("%q is no shape such as hubs:300x900", shape)
	}
	samples, _ := strconv.Atoi(parts[2])
	variables, _ := strconv.Atoi(parts[3])
	design := simulate.ParseKind(parts[1])
	design.Samples, design.Variables = samples, variables
	return design, nil
}
