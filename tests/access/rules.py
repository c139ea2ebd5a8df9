"""Who may use each URL: the least role for a GET, and for a POST. A new URL needs a line here."""

from enum import IntEnum


class Role(IntEnum):
    ANONYMOUS = 0
    READER = 1
    STAFF = 2
    ADMIN = 3
    NOBODY = 4


OPEN = (Role.ANONYMOUS, Role.ANONYMOUS)
PAGE = (Role.READER, Role.STAFF)
OWN_ACCOUNT = (Role.READER, Role.READER)
API = (Role.READER, Role.NOBODY)  # A POST needs a token, whoever is signed in.
STAFF = (Role.STAFF, Role.STAFF)
STAFF_READS = (Role.STAFF, Role.NOBODY)
ADMIN = (Role.ADMIN, Role.ADMIN)
ADMIN_READS = (Role.ADMIN, Role.NOBODY)
CLOSED = (Role.NOBODY, Role.NOBODY)

_NAMES = {
    OPEN: "health robots access:sign_in access:sign_out admin:login digest:feed",
    OWN_ACCOUNT: "access:password digest:subscribe",
    PAGE: """
        overview:index overview:plotly digest:index articles:index
        search:index search:rows search:pinned
        reader:article reader:discussion reader:panel reader:related reader:sctm reader:brief
        themes:index themes:panel themes:theme
        stories:index stories:detail
        topics:index topics:detail topics:graph topics:drawing topics:word
        compare:index compare:pair compare:words compare:articles compare:story compare:pins
        compare:outlets compare:outlet compare:own_topics compare:groups
        compare:wording compare:sentences
    """,
    API: """
        api:attention api:api-root api:openapi-json api:openapi-view
        api:outlets api:articles api:article api:comments api:hotspots api:link
        api:brief api:topics api:stories api:comparison api:groups api:wording
    """,
    STAFF: """
        search:save search:remove_saved search:add_pin search:remove_pin
        overview:job overview:dismiss_job overview:dismiss_outlet
        reader:rescrape reader:correct reader:ask_sctm reader:learning reader:mark
        reader:read_closely reader:discard_reading reader:llm reader:examine_llm reader:remove_rule
        themes:lab themes:experiment themes:resume themes:delete
        topics:rename topics:edit topics:edits topics:stop_words
        compare:add_pin compare:remove_pin
        compare:save_group compare:remove_group
        sources:index sources:add sources:scrape_all sources:fetch_texts sources:outlet
        sources:scrape_outlet sources:receive sources:upload sources:discard
        sources:progress sources:stop
        admin:index admin:logout admin:password_change admin:password_change_done admin:jsi18n
        admin:view_on_site admin:app_list
        admin:corpus_outlet_changelist admin:corpus_outlet_change admin:corpus_outlet_history
        admin:corpus_outlet_rescrape_all
        admin:corpus_article_changelist admin:corpus_article_history
        admin:corpus_articleversion_changelist admin:corpus_articleversion_history
        admin:corpus_comment_changelist admin:corpus_comment_history
        admin:jobs_job_changelist admin:jobs_job_change admin:jobs_job_history
        admin:jobs_job_progress admin:jobs_job_analyze
    """,
    STAFF_READS: """
        admin:corpus_article_change admin:corpus_articleversion_change admin:corpus_comment_change
    """,
    ADMIN: """
        admin:auth_user_changelist admin:auth_user_add admin:auth_user_change
        admin:auth_user_delete admin:auth_user_history admin:auth_user_password_change
        admin:access_apitoken_changelist admin:access_apitoken_add admin:access_apitoken_delete
        admin:access_apitoken_history
    """,
    ADMIN_READS: "admin:access_apitoken_change",
    CLOSED: """
        admin:autocomplete
        admin:corpus_outlet_add admin:corpus_article_add admin:corpus_comment_add
        admin:corpus_outlet_delete admin:corpus_article_delete admin:corpus_comment_delete
        admin:corpus_articleversion_add admin:corpus_articleversion_delete
        admin:jobs_job_add admin:jobs_job_delete
    """,
}
RULES = {name: rule for rule, names in _NAMES.items() for name in names.split()}
# The admin's redirects for old-style and unknown addresses have no names.
UNNAMED_IN_THE_ADMIN = STAFF
