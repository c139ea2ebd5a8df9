"""Fictional, model-written threads."""

from models_core.alignment.background import fit_background
from models_core.alignment.linker import Linker
from models_core.alignment.thread import Comment, Thread

TITLE = "Harbour ferry service to end after ninety years of crossings"
SENTENCES = (
    "The ferry across Marlin harbour will stop running in October, the council said on Monday.",
    "Passenger numbers have halved since the new bridge opened four years ago.",
    "Repairs to the ageing diesel engines would cost 2.4 million pounds.",
    "Councillors were told that no shipyard could start the work before spring.",
    "The twelve crew members will be offered jobs driving electric buses.",
    "Their union called the offer an insult to trained sailors.",
    "Cyclists fear a detour, because the bridge has no separate lane for bicycles.",
    "A petition to keep the crossing has gathered six thousand signatures.",
    "Shopkeepers on the quay expect to lose their summer tourist trade.",
    "The boat itself may be sold to a maritime museum.",
)
DISCUSSION = (
    Comment("Sad to see the ferry go. I have crossed the harbour on it all my life."),
    Comment("Nobody in charge ever cared about this ferry."),
    Comment("They run every service down and then say nobody uses it.", 1, True),
    Comment("Closing the harbour crossing is a mistake that the town will regret."),
    Comment("Honestly the bridge is quicker than the boat, so I can see why it is closing."),
)
RECIPE = "Whisk three eggs with sugar, fold in the flour and bake the sponge for twenty minutes."
SPAM = "CHECK OUT my channel and subscribe!!! Win free gift cards at https://bit.ly/prizes"

GERMAN_SENTENCES = (
    "Die Fähre über den Hafen wird im Oktober eingestellt, teilte der Stadtrat am Montag mit.",
    "Seit der Eröffnung der neuen Brücke hat sich die Zahl der Fahrgäste halbiert.",
    "Die Reparatur der alten Dieselmotoren würde zwei Millionen Euro kosten.",
    "Die zwölf Besatzungsmitglieder sollen künftig Elektrobusse fahren.",
    "Radfahrer fürchten einen Umweg, weil die Brücke keinen Radweg hat.",
    "Das Schiff könnte an ein Museum verkauft werden.",
)
GERMAN_COMMENT = "Schade, dass die Fähre eingestellt wird, ich bin immer gern damit gefahren."


def thread_with(*comments):
    """The ferry thread, with these comments last."""
    added = [Comment(each) if isinstance(each, str) else each for each in comments]
    return Thread(TITLE, SENTENCES, [*DISCUSSION, *added])


def analyze(thread, encoder=None, method="default"):
    """Links a thread that is the whole corpus."""
    background = fit_background([thread], language=thread.language, method=method)
    (analysis,) = Linker(background, encoder, method).link([thread])
    return analysis


def linked(verdict):
    return [link.sentence for link in verdict.links]
