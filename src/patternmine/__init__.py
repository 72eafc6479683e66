"""Find patterns in crime records: fast, exact and offline."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from patternmine.runtime.errors import BudgetError, DataError, OutputError, PatternmineError, UsageError
from patternmine.runtime.version import __version__

if TYPE_CHECKING:
    from patternmine.commands.briefing import Briefing, make_report
    from patternmine.data.encoder import encode
    from patternmine.data.reader import read
    from patternmine.data.records import Records
    from patternmine.data.sample import sample_arrests, sample_incidents, write_sample
    from patternmine.data.transactions import Transactions
    from patternmine.mining.itemsets import Itemsets, mine_itemsets
    from patternmine.mining.outliers import Outliers, find_outliers
    from patternmine.mining.rule_mining import mine_rules
    from patternmine.mining.rules import Rules
    from patternmine.mining.trends import Trends, find_trends
    from patternmine.networks.analysis import find_network
    from patternmine.networks.network import Network
    from patternmine.profiling.profile import Profile, profile
    from patternmine.report.result import Result

# Names load at first use, so that importing the package, and `--help`, cost almost nothing.
_HOMES = {
    "commands.briefing": ["Briefing", "make_report"],
    "data.encoder": ["encode"],
    "data.reader": ["read"],
    "data.records": ["Records"],
    "data.sample": ["sample_arrests", "sample_incidents", "write_sample"],
    "data.transactions": ["Transactions"],
    "mining.itemsets": ["Itemsets", "mine_itemsets"],
    "mining.outliers": ["Outliers", "find_outliers"],
    "mining.rule_mining": ["mine_rules"],
    "mining.rules": ["Rules"],
    "mining.trends": ["Trends", "find_trends"],
    "networks.analysis": ["find_network"],
    "networks.network": ["Network"],
    "profiling.profile": ["Profile", "profile"],
    "report.result": ["Result"],
}

__all__ = [
    "Briefing",
    "BudgetError",
    "DataError",
    "Itemsets",
    "Network",
    "Outliers",
    "OutputError",
    "PatternmineError",
    "Profile",
    "Records",
    "Result",
    "Rules",
    "Transactions",
    "Trends",
    "UsageError",
    "__version__",
    "encode",
    "find_network",
    "find_outliers",
    "find_trends",
    "make_report",
    "mine_itemsets",
    "mine_rules",
    "profile",
    "read",
    "sample_arrests",
    "sample_incidents",
    "write_sample",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
