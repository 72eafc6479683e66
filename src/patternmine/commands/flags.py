"""Every flag, declared once. A flag's key is the name of the Python argument that it sets."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Flag:
    help: str
    type: Any = str
    metavar: str | None = None
    names: tuple[str, ...] = ()
    """Its spellings, where they are not just the key with hyphens."""

    def spellings(self, key: str) -> tuple[str, ...]:
        return self.names or ("--" + key.replace("_", "-"),)


Many = list[str]

INPUT = Flag("The files to read, in a config's section.", Many)

READING = {
    "columns": Flag("Use only these columns.", Many, "A,B"),
    "exclude": Flag("Leave these columns out.", Many, "A,B"),
    "where": Flag('Keep the rows that match, as in "offence = burglary and age >= 18".', Many, "EXPR"),
    "id": Flag("The incident number. Rows that share one are one record.", metavar="COL"),
    "time": Flag("When it happened: a date, a time, or one of each.", Many, "COL"),
    "lat": Flag("Latitude.", metavar="COL"),
    "lon": Flag("Longitude.", metavar="COL"),
    "x": Flag("Projected easting.", metavar="COL"),
    "y": Flag("Projected northing.", metavar="COL"),
    "address": Flag("The address.", metavar="COL"),
    "person": Flag("The person. A network takes several, with commas.", metavar="COL"),
    "text": Flag("Free text.", Many, "COL"),
    "weight": Flag("How many incidents each row stands for; in an edge list, its strength.", metavar="COL"),
    "keep_rows": Flag("Never merge rows that share an id.", bool),
    "kinds": Flag("Say what a column is, as in beat=category.", Many, "COL=KIND", ("--kind",)),
    "bins": Flag("A number of bins, or their edges, as in age=18,25,65.", Many, "COL=EDGES"),
    "split": Flag("Split a column's cells into several values, as in 'methods=;'.", Many, "COL=MARK"),
    "rename": Flag("Rename a column, so that differing files line up.", Many, "OLD=NEW"),
    "hierarchy": Flag("A column and the broader one above it, as in beat=district.", Many, "COL=COL"),
    "unknown": Flag("Another word that means unknown.", Many, "WORD"),
    "exact_values": Flag("Keep spellings apart that differ in case or spacing.", bool),
    "date_order": Flag("Whether dates have the day or the month first.", metavar="dmy|mdy|ymd"),
    "decimal": Flag("The decimal mark.", metavar=".|,"),
    "encoding": Flag("The text encoding, such as utf-8 or cp1250.", metavar="NAME"),
    "separator": Flag("The character between cells, or 'tab'.", metavar="CHAR"),
    "header_row": Flag("The header's row, from 1; 0 for none.", int, "N"),
    "sheet": Flag("The sheet, SQLite table or zip member to read.", Many, "NAME"),
    "format": Flag("Read one basket a line, or a table, whatever the suffix.", metavar="basket|table"),
    "recipe": Flag("Ready-made settings for a known layout.", metavar="nibrs"),
    "sample": Flag("Use a random number, or share, of the records.", float, "N"),
}
SUPPORT = {
    "min_support": Flag("The least share of records, as 0.05 or 5%.", str, "SHARE", ("--min-sup", "--min-support")),
    "min_count": Flag("The least number of records.", int, "N"),
    "max_len": Flag("The most items in a pattern.", int, "N"),
    "backend": Flag("The algorithm. It changes only the time.", metavar="auto|apriori|fpgrowth|eclat"),
}
SEARCH = {
    "closed": Flag("Only itemsets that no superset matches in count.", bool),
    "maximal": Flag("Only itemsets with no frequent superset.", bool),
    "generators": Flag("Only itemsets that no subset matches in count.", bool),
    "engine": Flag("Who runs the algorithm.", metavar="native|mlxtend"),
    "budget": Flag("Stop past this many itemsets or rules (20,000,000).", int, "N"),
}
ITEMSETS = {
    "top_k": Flag("Only the k most frequent.", int, "K"),
    "min_len": Flag("The fewest items in an itemset.", int, "N"),
}
PATTERNS = {
    "mute": Flag("Hide patterns with this item or column, or with several: 'a + b'.", Many, "TERM"),
    "evidence": Flag("List the records behind the patterns with these numbers.", Many, "N,N"),
}
RULES = {
    "min_confidence": Flag("The least confidence, as 0.6 or 60%.", str, "SHARE", ("--min-conf", "--min-confidence")),
    "min_lift": Flag("The least lift.", metavar="X"),
    "max_consequent": Flag("The most items in a consequent.", int, "N"),
    "all": Flag("Every rule that meets the thresholds, unscreened.", bool),
    "antecedent": Flag("An item or column that the if side must hold.", Many, "TERM"),
    "consequent": Flag("An item or column that the then side must hold.", Many, "TERM"),
    "not_antecedent": Flag("An item or column barred from the if side.", Many, "TERM"),
    "not_consequent": Flag("An item or column barred from the then side.", Many, "TERM"),
    "measures": Flag("Add measures as columns, or 'all'.", Many, "NAME", ("--measure", "--measures")),
    "having": Flag("Filter by a measure, as in 'odds_ratio >= 2'.", Many, "TEST"),
    "sort": Flag("Rank by a measure.", metavar="NAME"),
    "check": Flag("Rerun on shuffled copies and a held-out half, and report.", bool),
}
TRENDS = {
    "window": Flag("The period: day, week, month (the default), quarter, year, or such as 28d.", metavar="PERIOD"),
    "until": Flag("The end of the latest period.", metavar="DATE"),
    "baseline": Flag("How many earlier periods to compare with (12).", int, "N"),
    "compare": Flag("Compare a group, as in district=North, in place of a period.", Many, "ITEM"),
    "against": Flag("The other group (the rest).", Many, "ITEM"),
    "alpha": Flag("The chance of any false alarm (0.01).", metavar="SHARE"),
}
NETWORK = {
    "incident": Flag("The incident in a person-by-incident table.", metavar="COL"),
    "role": Flag("Each person's role. Only offenders are linked.", metavar="COL"),
    "link_roles": Flag("The roles to link, or 'all'.", Many, "A,B"),
    "source": Flag("One end of an edge list's links.", metavar="COL"),
    "target": Flag("The other end.", metavar="COL"),
    "offence": Flag("The offence, for each subgroup's typical ones.", metavar="COL"),
    "people": Flag("A table of people whose other columns become attributes.", metavar="FILE"),
    "since": Flag("Only incidents from this date on.", metavar="DATE"),
    "until": Flag("Only incidents up to this date.", metavar="DATE"),
    "max_incident": Flag("Incidents with more people than this make no links (500).", int, "N"),
    "strength": Flag("Link strength: shared incidents, or concept space.", metavar="shared|concept"),
    "weighted": Flag("Let strength count in centrality.", bool),
    "subgroups_by": Flag("How subgroups are found.", str, "louvain|hierarchy", ("--subgroups", "--subgroups-by")),
    "cut": Flag("The weakest link inside a subgroup of the hierarchy.", metavar="X"),
    "block_threshold": Flag("The density at which subgroups interact (the network's).", metavar="SHARE"),
    "key_players": Flag("How many key players to find (5).", int, "K"),
    "crew_count": Flag("The incidents that make a crew recurring (2).", int, "N"),
    "around": Flag("Show only this person's neighbourhood.", metavar="PERSON"),
    "hops": Flag("How many steps that neighbourhood reaches (2).", int, "N"),
    "chain": Flag("Find the strongest chain between two people.", Many, "A,B"),
    "stability": Flag("Resample the incidents this many times, and report who keeps their place.", int, "N"),
    "exact": Flag("Never sample centrality, however large the network.", bool),
    "sources": Flag("Sample centrality from this many people.", int, "N"),
}
LOG = {
    "log_format": Flag(
        "The log's format, where it is not recognised.",
        metavar="syslog|access|zeek|json|csv|evtx|pcap|timestamped|plain",
    ),
    "pattern": Flag(
        "Your own format: a regular expression with groups such as (?P<time>...) and (?P<message>...).", metavar="REGEX"
    ),
    "year": Flag("The year in which a log with no years starts.", int, "YEAR"),
    "timezone": Flag("The zone of times that name none (UTC).", metavar="ZONE"),
}
LOG_TEXT = {name: READING[name] for name in ("date_order", "encoding")}
SESSIONS = {
    "by": Flag("What a session or a sequence belongs to: in a log, fields such as source, user or pid.", Many, "A,B"),
    "gap": Flag("End a log's session after this idle time (30m).", metavar="TIME"),
    "window": Flag("Cut a log into fixed windows, such as 5m.", metavar="TIME"),
}
REVIEW = {"store": Flag("Also write the sessions as a transaction store.", metavar="FILE")}
SEQUENCES = {
    **{name: SUPPORT[name] for name in ("min_support", "min_count", "max_len")},
    "min_len": ITEMSETS["min_len"],
    "closed": Flag("Only patterns that no longer one matches in count.", bool),
    "max_gap": Flag("How far apart neighbours may be: steps (1 is the next), or a time such as 30d.", metavar="N|TIME"),
    "max_span": Flag("How far apart the first and the last may be.", str, "N|TIME", ("--max-span", "--max-window")),
    "item": Flag("In a table, the column of events.", metavar="COL"),
    "link_roles": Flag("In a table with roles, those that count, or 'all'.", Many, "A,B"),
    "budget": SEARCH["budget"],
}
LEARN = {
    "label": Flag("The field that says whether an event is bad.", metavar="FIELD"),
    "benign_label": Flag("Its values that mean benign.", Many, "A,B"),
    "benign": Flag("Logs of ordinary events, to contrast with known-bad ones.", Many, "FILE"),
    "update": Flag("A store to carry forward.", metavar="FILE"),
    "min_count": Flag("The fewest bad events behind a signature (3).", int, "N"),
    "min_confidence": Flag(
        "The least share of its matches that are bad (0.99).", str, "SHARE", ("--min-conf", "--min-confidence")
    ),
}
MATCH = {
    "signatures": Flag("The store that `logs learn` wrote.", metavar="FILE"),
    "follow": Flag("Print matches as CSV while lines arrive on standard input.", bool),
}
BEACONS = {
    "min_count": Flag("The fewest connections in a pair (8).", int, "N"),
    "window": Flag("How close in time counts as together (1m).", metavar="TIME"),
}
OUTPUT = {
    "output": Flag(
        "Write the result; the suffix picks the format. '-' is CSV on stdout.", Many, "PATH", ("-o", "--output")
    ),
}
PAGE = {
    "no_ids": Flag(
        "Leave out case and person identifiers. In a network, people get pseudonyms.",
        bool,
        names=("--no-ids", "--pseudonymise"),
    ),
    "boundaries": Flag("GeoJSON outlines to draw under a report's maps.", metavar="FILE"),
}
VIEW = {
    "table": Flag("The table to show and write, in place of the main one.", metavar="NAME"),
    "top": Flag("How many rows the terminal shows (20). Files are complete.", int, "N"),
}
STORE = {"output": Flag("Where to write the store (transactions.parquet).", Many, "PATH", ("-o", "--output"))}
SAMPLE = {"rows": Flag("How many incidents (5,000).", int, "N")}
GENERAL = {
    "config": Flag("A TOML file of settings. Flags override it.", metavar="FILE"),
    "seed": Flag("The seed for anything random (0).", int, "N"),
    "jobs": Flag("How many threads (every core).", int, "N"),
    "quiet": Flag("No notes or progress, and no view of what is written to a file.", bool, names=("--quiet", "-q")),
}
