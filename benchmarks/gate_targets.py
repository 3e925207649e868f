"""The gate against its targets, from the two shipped studies. Accuracies are in percent."""

import dessandbox as ds
from dessandbox.studies.presets import SHIPPED
from dessandbox.studies.statistics import wilcoxon

STRONG = ("random-forest", "ensemble:voting=soft", "best", "gate:locality=0", "gate", "greedy", "stacking")


def against_the_best(means):
    others = means.mean()[[id for id in means if id in ds.METHODS and id != "gate"]]
    static = means["gate:locality=0"].mean()
    return f"gate {means.gate.mean():.2f}, {others.idxmax()} {others.max():.2f}, static gate {static:.2f}"


def main():
    for name in ("gate-development", "gate-held-out"):
        table = ds.load_results(SHIPPED / name).table()
        means = 100 * table.pivot_table("accuracy", ["pool", "dataset"], "spec").round(12)
        real = means.drop(index="p2", level="dataset", errors="ignore")
        losses = table[(table.pool == "strong") & (table.dataset != "p2")].groupby("spec").log_loss.mean()
        print(f"\n{name}")
        for id in STRONG:
            p = wilcoxon((real.loc["strong"].gate - real.loc["strong"][id]).to_numpy())
            print(f"  strong, {id}: {real.loc['strong'][id].mean():.2f} (p = {p:.3f}), log loss {losses[id]:.3f}")
        for pool in table.pool.unique():
            print(f"  {pool}: {against_the_best(real.loc[pool])}, stacking {real.loc[pool].stacking.mean():.2f}")
            if (pool, "p2") in means.index:
                print(f"    on P2: {against_the_best(means.loc[pool].loc[['p2']])}")
        for what, pairs in (("all five pools", means), ("the four weaker pools", means.drop(index="strong"))):
            ranks = pairs[[id for id in pairs if id in ds.METHODS]].rank(axis="columns", ascending=False).mean()
            print(f"  mean rank of {len(ranks)} over {what}:", ranks.nsmallest(4).round(1).to_dict())


if __name__ == "__main__":
    main()
