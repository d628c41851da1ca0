// Package report is the command that shows what was saved.
package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/savings"
)

const html cmdutil.Format = "html"

type options struct {
	streams cmdutil.Streams
	cluster kube.Cluster
	scope   kube.Scope
	format  cmdutil.Format
	// since becomes a date as YYYY-MM-DD.
	since  string
	prices savings.Prices
	now    time.Time
}

// NewCommand returns "snug report".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := &options{streams: streams}
	cmd := &cobra.Command{
		Use:   "report [APPLICATION | RUN]",
		Short: "Show what was saved, and what is still to be had",
		Long: `Show how much less was reserved than declared, for one run, an application, a namespace
or with -A the whole cluster. With -o html it is one page, with charts, that needs no other file.

A run is a Workflow, a Job or another engine's run. If an application has the same name, put
workflow/, job/ or run/ before it.`,
		Example: `  snug report wordcount
  snug report wordcount-x7k2p -o html > run.html
  snug report job/nightly-29531040
  snug report -A --since 14d --memory-price 0.005 --cpu-price 0.04 -o html > savings.html`,
		Args: cmdutil.Args(cobra.MaximumNArgs(1)),
		ValidArgsFunction: o.cluster.Complete(func(ctx context.Context, c *kube.Connection, _ []string) []string {
			return append(kube.ApplicationNames(ctx, c, nil), kube.WorkflowNames(ctx, c, nil)...)
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.dropDefaultPrices(cmd.Flags())
			if err := o.complete(args, time.Now()); err != nil {
				return cmdutil.UsageError(err)
			}
			return o.run(cmd.Context())
		},
	}
	o.cluster.AddNamespacedFlags(cmd)
	o.scope.AddFlags(cmd)
	cmdutil.AddFormatFlag(cmd, &o.format, html)
	cmd.Flags().StringVar(&o.since, "since", "", "the days to cover, in UTC and counting today: 14d, 2w, or a first day as YYYY-MM-DD")
	cmd.Flags().Float64Var(&o.prices.PerGiBHour, "memory-price", savings.DefaultPrices.PerGiBHour, "the price of a GiB for an hour")
	cmd.Flags().Float64Var(&o.prices.PerCoreHour, "cpu-price", savings.DefaultPrices.PerCoreHour, "the price of a core for an hour")
	cmd.Flags().StringVar(&o.prices.Currency, "currency", savings.DefaultPrices.Currency, "the sign or code of the prices' currency")
	return cmd
}

// dropDefaultPrices keeps the user's own prices, or currency, from being mixed with snug's.
func (o *options) dropDefaultPrices(flags *pflag.FlagSet) {
	for name, price := range map[string]*float64{"memory-price": &o.prices.PerGiBHour, "cpu-price": &o.prices.PerCoreHour} {
		if !flags.Changed(name) && slices.ContainsFunc([]string{"memory-price", "cpu-price", "currency"}, flags.Changed) {
			*price = 0
		}
	}
}

func (o *options) complete(args []string, now time.Time) (err error) {
	const highestPrice = 1e12
	for _, price := range []float64{o.prices.PerGiBHour, o.prices.PerCoreHour} {
		if math.IsNaN(price) || price < 0 || price > highestPrice {
			return fmt.Errorf("a price must be from 0 to %g, not %g", highestPrice, price)
		}
	}
	const longestCurrency = 8
	if utf8.RuneCountInString(o.prices.Currency) > longestCurrency {
		return errors.New("--currency takes a sign or a code, such as € or CHF")
	}
	o.now = now
	if o.since, err = firstDay(o.since, now); err != nil {
		return err
	}
	return o.scope.Complete(args)
}

var period = regexp.MustCompile(`^([1-9]\d{0,3})([hdw])$`)

// firstDay widens a period of hours to whole days, in which usage is kept.
func firstDay(since string, now time.Time) (string, error) {
	if _, err := time.Parse(time.DateOnly, since); err == nil || since == "" {
		return since, nil
	}
	match := period.FindStringSubmatch(strings.ToLower(since))
	if match == nil {
		return "", fmt.Errorf("--since takes a period such as 14d or 2w, or a date as YYYY-MM-DD, not %.40q", since)
	}
	n, _ := strconv.Atoi(match[1])
	first := now.UTC()
	switch match[2] {
	case "h":
		first = first.Add(-time.Duration(n) * time.Hour)
	case "d":
		first = first.AddDate(0, 0, 1-n)
	default:
		first = first.AddDate(0, 0, 1-7*n)
	}
	return first.Format(time.DateOnly), nil
}

var errSinceForRun = cmdutil.UsageError(errors.New("a run is reported whole: leave out --since, or name its application"))

func (o *options) run(ctx context.Context) error {
	c, err := o.cluster.Connect()
	if err != nil {
		return err
	}
	tally, err := o.gather(ctx, c)
	if err != nil {
		return err
	}
	var prices *savings.Prices
	if o.prices.PerGiBHour+o.prices.PerCoreHour > 0 {
		prices = &o.prices
	}
	report := tally.Report(prices)
	switch o.format {
	case cmdutil.JSON:
		return cmdutil.WriteJSON(o.streams.Out, report)
	case html:
		plots, err := o.plots(ctx, c, report)
		if err != nil {
			return err
		}
		return report.Page(plots).Write(o.streams.Out)
	}
	return writeText(o.streams.Out, report.Summary())
}
