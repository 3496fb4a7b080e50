"""The simulated clients' money: every transaction, and the balances that follow from them."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from churn_engine.cascade.outflows import PRODUCTS
from churn_engine.data.simulator.lives import MONTHLY_FEE, MOVING, SHOPPING, Lives, pays_new_fee
from churn_engine.data.simulator.people import BANKS, INSTITUTIONS, choose

CHEQUING, MUTUAL_FUNDS, WEALTH_MANAGEMENT = map(PRODUCTS.index, ("chequing", "mutual_funds", "wealth_management"))
NAMES = (*INSTITUTIONS, "Own bank", "Internal", "Unknown", "N/A", None)
OWN_BANK, INTERNAL, UNKNOWN, NOT_APPLICABLE, BLANK = range(len(INSTITUTIONS), len(NAMES))
SPELLINGS = np.array(
    [[name, name.upper(), name.lower(), f"{name} Inc.", f" {name}  "] for name in INSTITUTIONS]
    + [[name] * 5 for name in NAMES[OWN_BANK:]],
    dtype=object,
)
SPELLING_SHARES = (0.85, 0.06, 0.03, 0.04, 0.02)
EASE_OF_MOVING = np.array([3, 2, 0.8, 0.5, 0.4, 0.7])  # by product


def keep_ledger(lives: Lives, activity: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """The transactions, and each month's closing balances as months by clients by products."""
    ledger, closing = _Ledger(lives, rng), []
    for step in range(len(lives.market)):
        ledger.open_month(step)
        ledger.live(activity[activity["step"] == step])
        ledger.save()
        ledger.move_money_out()
        ledger.close_accounts()
        closing.append(ledger.balances.round(2) + 0.0)  # adding zero turns -0.0 into 0.0
    return pd.concat(ledger.entries, ignore_index=True), np.array(closing)


class _Ledger:
    """Posts one month at a time, for all clients at once."""

    def __init__(self, lives: Lives, rng: Generator) -> None:
        self.lives, self.rng, self.step = lives, rng, 0
        self.balances = lives.holdings.copy()
        self.entries: list[pd.DataFrame] = []
        self.salary, self.literacy = lives.people["salary"].to_numpy(), lives.people["literacy"].to_numpy()
        self.pays_new_fee = pays_new_fee(lives.people, len(lives.market))
        self.habits = EASE_OF_MOVING * (lives.holdings > 0) * rng.lognormal(0, 1.2, lives.holdings.shape)

    def open_month(self, step: int) -> None:
        """Interest and market returns change balances without a transaction."""
        self.step, market = step, self.lives.market.iloc[step]
        interest, stocks = market["policy_rate"] / 1200, market["stock_market_return"] / 100
        growth = np.array([0, 0.6 * interest, stocks, 0.8 * stocks, interest, 0])
        self.balances = (self.balances * (1 + np.outer(self.lives.present[step], growth))).round(2)

    def live(self, active_days: pd.DataFrame) -> None:
        everyone = self._some(1)
        salary = self.salary[everyone]
        self._post(everyone, salary * self._noise(everyone, 0.04), "deposit")
        self._post(
            active_days["client"].to_numpy(),
            -active_days["transaction_amount"].to_numpy(),
            "purchase",
            date=active_days["date"].to_numpy(),
        )
        # Bills follow what is in the account, and the financially literate keep a larger cushion.
        spare = self.balances[everyone, CHEQUING] - salary * (0.2 + 1.2 * self.literacy[everyone])
        self._post(everyone, -np.maximum(spare * self._noise(everyone, 0.12), 0.2 * salary), "payment")
        self._post(self._some(self.lives.pays_fee[self.step]), -45.0, "fee")
        self._post(self._some(self.pays_new_fee[self.step]), -MONTHLY_FEE, "fee")
        vague = self._some(0.04)
        nowhere = self.rng.choice([UNKNOWN, NOT_APPLICABLE, BLANK], len(vague))
        self._post(vague, -0.03 * self.salary[vague] * self._noise(vague, 0.7), "transfer", institution=nowhere)

    def save(self) -> None:
        who = self._some((self.lives.holdings[:, 1:] > 0).any(axis=1) * expit(5 * self.literacy - 3.5))
        amount = 0.06 * self.salary[who] * self._noise(who, 0.5)
        product = 1 + choose(self.habits[who, 1:], self.rng)
        inside, date = self.rng.choice([OWN_BANK, INTERNAL], len(who)), self._dates(who)
        self._post(who, -amount, "transfer", institution=inside, date=date)
        self._post(who, amount, "transfer", product, inside, date)

    def move_money_out(self) -> None:
        phase = self.lives.phase[self.step]
        # A new account elsewhere is often linked with a small deposit before any money leaves.
        linking = self._some(np.where(phase == SHOPPING, 0.2, 0.004))
        linked = self._destinations(linking, choose(self.habits[linking], self.rng))
        self._post(linking, 20 * self._noise(linking, 1), "transfer", institution=linked)
        self._send(self._some(0.92 * self.lives.people["has_standing_order"].to_numpy()), 0.03, 0.25)
        for _ in range(2):
            self._send(self._some(0.45 * (phase == MOVING)), 0.15, 0.8)
        self._send(self._some(0.0015), 0.12, 1.1)

    def close_accounts(self) -> None:
        """Some leavers name their new bank; the rest take a draft."""
        leaves = self.lives.leaves[self.step]
        names_bank = self.rng.random(len(leaves)) < np.where(self.lives.phase[self.step] == MOVING, 0.9, 0.2)
        who, product = np.nonzero(leaves[:, None] & (self.balances != 0))
        destination = np.where(names_bank[who], self._destinations(who, product), BLANK)
        last_day = self.lives.market["month"].iloc[self.step] + pd.offsets.MonthEnd(0)
        self._post(who, -self.balances[who, product], "transfer", product, destination, np.full(len(who), last_day))

    def _send(self, who: np.ndarray, share: float, spread: float) -> None:
        product = choose(self.habits[who] ** 2 * (self.balances[who] > 0), self.rng)
        amount = np.maximum(self.balances[who, product], 0) * np.minimum(share * self._noise(who, spread), 0.95)
        destination = self._destinations(who, product)
        self._post(who, -amount, np.where(destination < len(BANKS), "transfer", "investment"), product, destination)

    def _destinations(self, who: np.ndarray, product: np.ndarray) -> np.ndarray:
        """Mostly the client's favourite: a firm for investments and for keen investors, else a bank."""
        people = self.lives.people.iloc[who]
        invests = np.isin(product, [MUTUAL_FUNDS, WEALTH_MANAGEMENT]) | (people["appetite"] > 0.8)
        favourite = np.where(invests, people["favourite_firm"], people["favourite_bank"])
        return np.where(self.rng.random(len(who)) < 0.85, favourite, self.rng.integers(OWN_BANK, size=len(who)))

    def _post(
        self,
        who: np.ndarray,
        amount: np.ndarray | float,
        kind: np.ndarray | str,
        product: np.ndarray | int = CHEQUING,
        institution: np.ndarray | int = BLANK,
        date: np.ndarray | None = None,
    ) -> None:
        amount, product = np.broadcast_to(np.round(amount, 2), who.shape), np.broadcast_to(product, who.shape)
        np.add.at(self.balances, (who, product), amount)
        entries = {
            "client_id": self.lives.ids[who],
            "date": self._dates(who) if date is None else date,
            "amount": amount,
            "institution": SPELLINGS[institution, self.rng.choice(len(SPELLING_SHARES), len(who), p=SPELLING_SHARES)],
            "kind": kind,
            "product": np.array(PRODUCTS, dtype=object)[product],
        }
        text = dict.fromkeys(["client_id", "institution", "kind", "product"], "str")
        self.entries.append(pd.DataFrame(entries).astype({**text, "date": "datetime64[us]"})[amount != 0])

    def _some(self, chance: np.ndarray | float) -> np.ndarray:
        present = self.lives.present[self.step]
        return np.flatnonzero(present & (self.rng.random(len(present)) < chance))

    def _noise(self, who: np.ndarray, spread: float) -> np.ndarray:
        return self.rng.lognormal(0, spread, len(who))

    def _dates(self, who: np.ndarray) -> np.ndarray:
        return np.asarray(self.lives.dated(np.full(len(who), self.step), who, self.rng.random(len(who)))["date"])
