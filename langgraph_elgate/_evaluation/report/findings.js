// An audit's counts by cause and by tool, and its rates over time. They cover the whole log, listed or not.
const SHOWN_GROUPS = 6;

function drawGroups(doubted, by) {
  const groups = audit.groups.filter(([[isDoubt, each, name]]) => isDoubt === doubted && each === by && name);
  const line = ([[, , name], count]) => {
    const bar = make("i", doubted ? "doubt" : "unsupported");
    bar.style.width = `${(100 * count) / audit.counts[doubted ? "doubt" : "fault"]}%`;
    const link = Object.assign(make("a", "", name), { href: `#${new URLSearchParams({ show: doubted ? "doubts" : "faults", [by]: name })}` });
    return make("div", "rate group", link, make("div", "track", bar), make("span", "", count.toLocaleString("en")));
  };
  const rest = groups.slice(SHOWN_GROUPS);
  return groups.length > 0 && [make("h3", "", `By ${by}`), groups.slice(0, SHOWN_GROUPS).map(line), rest.length > 0 && fold("", `${rest.length} more`, () => rest.map(line))];
}

// A period is the start of a time, and its length tells its unit.
const UNITS = { 4: ["year", 31_556_952], 7: ["month", 2_629_746], 10: ["day", 86_400], 13: ["hour", 3600], 16: ["minute", 60] };

function drawTimes() {
  const periods = new Map();
  for (const [[period, verdict], count] of audit.times) {
    const counts = periods.get(period) ?? { fault: 0, doubt: 0, turns: 0 };
    periods.set(period, { ...counts, [verdict]: count, turns: counts.turns + count });
  }
  const names = [...periods.keys()];
  if (names.length < 2) return;
  const [unit, seconds] = UNITS[names[0].length];
  const startOf = (period) => Date.parse(`${(period + "0000-01-01 00:00".slice(period.length)).replace(" ", "T")}Z`) / 1000;
  const placeOf = (period) => Math.round((startOf(period) - startOf(names[0])) / seconds);
  const label = (period) => (unit === "hour" ? `${period}:00` : period);
  const slots = placeOf(names.at(-1)) + 1;
  const peak = Math.max(...[...periods.values()].map(({ fault, doubt, turns }) => (fault + doubt) / turns));
  const bars = [...periods].map(([period, counts]) => {
    const parts = ["fault", "doubt"].map((verdict) => Object.assign(make("i", verdict === "fault" ? "unsupported" : verdict), { style: `height: ${(100 * counts[verdict]) / counts.turns / (peak || 1)}%` }));
    const title = `${label(period)}: ${counted(counts.fault, "fault")} and ${counted(counts.doubt, "doubt")} in ${counted(counts.turns, "turn")}`;
    return Object.assign(make("div", "period", parts), { title, role: "img", style: `left: ${(100 * placeOf(period)) / slots}%; width: max(4px, ${100 / slots}%)` });
  });
  byId("times").hidden = false;
  byId("times").append(
    make("h2", "", "The share of turns with a ", tag("unsupported", "fault"), " or only a ", tag("doubt"), `, by ${unit} (UTC), among the ${counted(audit.times.reduce((sum, [, count]) => sum + count, 0), "turn")} with a time`),
    make("small", "", `${(100 * peak).toFixed(1)}%`),
    make("div", "plot", bars),
    make("small", "axis", make("span", "", label(names[0])), make("span", "", label(names.at(-1)))),
  );
}

function leftOut() {
  const flagged = (audit.counts.fault ?? 0) + (audit.counts.doubt ?? 0);
  const [unlisted, bare] = [flagged - entries.length, entries.filter((entry) => !entry.followed).length];
  const cuts = [unlisted && `leaves out ${counted(unlisted, "flagged turn")}`, bare && `lists ${bare.toLocaleString("en")} without their conversations`].filter(Boolean);
  return cuts.length ? ` To stay small, this page ${cuts.join(", and ")}. The counts above cover the whole log, and --json gives every turn.` : "";
}

function drawFindings() {
  for (const doubted of [false, true]) {
    byId(doubted ? "doubts" : "faults").append(make("div", "", drawGroups(doubted, "cause"), drawGroups(doubted, "tool")));
  }
  drawTimes();
}
