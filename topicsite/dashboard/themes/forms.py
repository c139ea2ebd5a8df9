"""What a researcher chooses for an experiment."""

import re

from django import forms

from models_core.themes import catalogue
from models_core.themes.model import MAX_THEMES
from topicsite.analysis.themes import lab

_MOST_SWEEPS = 10_000


class ExperimentForm(forms.Form):
    methods = forms.MultipleChoiceField(
        choices=[(name, method.title) for name, method in catalogue.METHODS.items()],
        initial=["auto", "lda", "btm"],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one model."},
    )
    k_values = forms.CharField(label="Numbers of themes (K)", initial="10, 25", max_length=200)
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**32 - 1)
    sweeps = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=_MOST_SWEEPS,
        widget=forms.NumberInput({"placeholder": "Default"}),
    )
    limit = forms.IntegerField(
        label="Comments, at most",
        initial=10_000,
        min_value=lab.FEWEST_COMMENTS,
        max_value=lab.MOST_COMMENTS,
    )

    def clean_k_values(self) -> list[int]:
        typed = re.findall(r"[^\s,;]+", self.cleaned_data["k_values"])
        values = [int(value) if value.isdecimal() else 0 for value in typed]
        if not values or not all(2 <= value <= MAX_THEMES for value in values):
            raise forms.ValidationError(
                f"Give whole numbers from 2 to {MAX_THEMES}, such as 10, 25."
            )
        return sorted(set(values))
