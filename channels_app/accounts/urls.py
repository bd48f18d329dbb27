from allauth.socialaccount.providers.openid_connect.views import callback
from django.urls import include, path

from channels_app.accounts import oidc
from channels_app.accounts.api import own as own_api
from channels_app.accounts.api import people as people_api
from channels_app.accounts.views import entering, inviting, own, people

_rest = [
    path("auth/token/", own_api.SignIn.as_view()),
    path("auth/reset/<int:member_id>/<str:token>/", own_api.Reset.as_view()),
    path("me/", own_api.Me.as_view(), name="api_me"),
    path("me/password/", own_api.Password.as_view()),
    path("me/tokens/", own_api.Tokens.as_view()),
    path("me/tokens/<int:token_id>/", own_api.OneToken.as_view()),
    path("members/", people_api.Members.as_view()),
    path("members/<int:member_id>/", people_api.OneMember.as_view()),
    path("members/<int:member_id>/reset-link/", people_api.ResetLink.as_view()),
    path("invites/", people_api.Invites.as_view()),
    path("invites/<int:invite_id>/", people_api.OneInvite.as_view()),
    path("join/<str:code>/", people_api.Join.as_view()),
    path("workspaces/", people_api.Workspaces.as_view()),
    path("workspaces/<int:workspace_id>/", people_api.OneWorkspace.as_view()),
]

urlpatterns = [
    path("sign-in/", entering.sign_in, name="sign_in"),
    path("sign-out/", entering.sign_out, name="sign_out"),
    path("language/", entering.switch_language, name="switch_language"),
    path("join/<str:code>/", entering.join, name="join"),
    path("reset/<int:member_id>/<str:token>/", entering.reset_password, name="reset_password"),
    path("oidc/", oidc.start, name="oidc"),
    # The name and its argument are those that django-allauth looks for.
    path("oidc/callback/", callback, {"provider_id": oidc.PROVIDER}, "openid_connect_callback"),
    path("members/", people.members, name="members"),
    path("members/<int:member_id>/", people.profile, name="member"),
    path("members/<int:member_id>/reset-link/", people.reset_link, name="reset_link"),
    path("invites/", inviting.invite_list, name="invites"),
    path("invites/teams/", inviting.team_codes, name="team_codes"),
    path("invites/teams/new/", inviting.teams, name="teams"),
    path("invites/<int:invite_id>/", inviting.invite, name="invite"),
    path("workspace/", people.workspace, name="workspace"),
    path("workspaces/new/", people.new_workspace, name="new_workspace"),
    path("account/", own.account, name="account"),
    path("account/password/", own.password, name="password"),
    path("account/tokens/", own.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", own.revoke_token, name="revoke_token"),
    path("api/v1/", include(_rest)),
]
