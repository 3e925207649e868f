"""Giving a user's models a table's text or embedding in the form that they take.

A text pipeline takes the texts alone, and a plain classifier takes an embedding's numbers as columns. No model records
this, so a model that cannot answer for the table as it is gets the first form for which it can.
"""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from dessandbox.data.encoding import Encoder
from dessandbox.data.reading.fields import Field, learn_fields
from dessandbox.data.reading.identifiers import are_prose
from dessandbox.errors import UserError
from dessandbox.pool.member import Member
from dessandbox.pool.models import starts_with_vectorizer
from dessandbox.pool.pool import Pool, new_id
from dessandbox.pool.table import Table
from dessandbox.pool.views import BareTexts, OwnView, SpreadEmbeddings


class Forms:
    """The ways to hand over the columns of a table.

    Attributes
    ----------
    usual : list
        The columns of numbers and categories.
    texts : list of BareTexts
        One for each declared text, or without any, for each column of free text.
    spread : list of SpreadEmbeddings
        The embeddings with the usual columns, and the embeddings alone.
    """

    def __init__(self, table: Table) -> None:
        frame = table.given if isinstance(table.given, pd.DataFrame) else pd.DataFrame()
        known = table.encoder.fields if isinstance(table.encoder, Encoder) else learn_fields(frame)
        fields = {column: known.get(column, Field("ignore")) for column in frame}
        self.usual = [column for column, field in fields.items() if field.kind in ("number", "category")]

        declared = [column for column, field in fields.items() if field.kind == "text"]
        left_out = [column for column, field in fields.items() if field.kind == "ignore"]
        free = [column for column in left_out if are_prose(frame[column].dropna().iloc[:100].astype("str"))]
        self.texts = [BareTexts(column) for column in declared or free]

        widths = {column: field.width for column, field in fields.items() if field.kind == "embedding"}
        beside = dict.fromkeys([tuple(self.usual), ()])
        self.spread = [SpreadEmbeddings(widths, columns) for columns in beside] if widths else []

    def only_text(self, name: str) -> BareTexts:
        """The texts for the member called `name`. Raises a `UserError` unless there is just one column of them."""
        if len(self.texts) == 1:
            return self.texts[0]
        if self.texts:
            columns = ", ".join(repr(form.column) for form in self.texts[:5])
            raise UserError(
                f"Member {name!r} takes texts, and the table has several columns of them: {columns}. Give only one "
                "the type text, or start the model with a ColumnTransformer that names its column."
            )
        raise UserError(
            f"Member {name!r} takes texts, but no column is read as text. Declare one, as in "
            'explore(frame, labels, reading={"types": {"review": "text"}}), or give the texts alone.'
        )


def with_forms(pool: Pool, table: Table) -> Pool:
    """The pool, in which each adopted model gets these rows in a form that it takes."""
    if not isinstance(table.given, pd.DataFrame) or pool.saved_columns or pool.cross_fitted:
        return pool
    first_members = {member.source: member for member in reversed(pool.members) if _is_unmatched(member)}
    if not first_members:
        return pool
    forms = Forms(table)
    # A text model that is given a DataFrame answers for each column's name, so the two counts must differ.
    probe = table[np.arange(table.width + 1) % len(table)]
    found = {source: form for source, member in first_members.items() if (form := _form_for(member, forms, probe))}
    if not found:
        return pool
    members = tuple(_taking(member, found.get(member.source)) for member in pool.members)
    ensemble = pool.ensemble and with_forms(pool.ensemble, table)
    return replace(pool, members=members, columns=None, n_features=None, ensemble=ensemble, id=new_id())


def _is_unmatched(member: Member) -> bool:
    return isinstance(member.view, OwnView) and member.view.form is None and member.view.encoder is None


def _form_for(member: Member, forms: Forms, probe: Table) -> BareTexts | SpreadEmbeddings | None:
    assert isinstance(member.view, OwnView)
    if starts_with_vectorizer(member.view.front.steps[0] if member.view.front else member.estimator):
        return forms.only_text(member.name)
    if not (forms.spread or forms.texts) or _answers(member, probe):
        return None
    for spread in (*forms.spread, SpreadEmbeddings({}, tuple(forms.usual))):
        if _answers(_taking(member, spread), probe):
            return spread
    if forms.texts and _answers(_taking(member, forms.texts[0]), probe):
        return forms.only_text(member.name)
    return None


def _taking(member: Member, form: BareTexts | SpreadEmbeddings | None) -> Member:
    if form is None or not isinstance(member.view, OwnView):
        return member
    return replace(member, view=replace(member.view, form=form))


def _answers(member: Member, probe: Table) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            member.votes(probe[:])  # a copy, without what an earlier attempt made of the rows
        except UserError:
            return False
    return True
