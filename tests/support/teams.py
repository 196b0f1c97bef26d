"""Setting up teams over the REST API. Everyone here needs an admin key."""

from tests.support.memories import path


def create_team(owner, name="Acme"):
    return owner.api.post("/teams", json={"name": name}).raise_for_status().json()["team"]["slug"]


def invite(owner, team="acme", **terms):
    return owner.api.post(f"/teams/{team}/invites", json=terms).raise_for_status().json()["invite"]


def accept(user, token):
    return user.api.post("/invites/accept", json={"token": token})


def join(owner, user, team="acme", role="member"):
    accept(user, invite(owner, team)["token"]).raise_for_status()
    if role != "member":
        set_role(owner, user, role, team).raise_for_status()
    return user


def set_role(owner, user, role, team="acme"):
    return owner.api.put(f"/teams/{team}/members/{user.id}/role", json={"role": role})


def set_cap(owner, user, credits, team="acme"):
    return owner.api.put(f"/teams/{team}/members/{user.id}/cap", json={"monthlyCap": credits})


def remove(owner, user, team="acme"):
    return owner.api.delete(f"/teams/{team}/members/{user.id}")


def offer_paying(payer, user, team="acme"):
    return payer.api.post(f"/teams/{team}/payer/offer", json={"accountId": user.id})


def roster(user, team="acme"):
    members = user.api.get(f"/teams/{team}").raise_for_status().json()["members"]
    return {member["login"]: member for member in members}


def move(owner, project, team="acme", **fields):
    return owner.api.post(path(project, "/move"), json={"team": team, **fields})


def add_name(owner, project, name):
    return owner.api.post(path(project, "/add-repository"), json={"name": name})


def remove_name(owner, project, name):
    return owner.api.post(path(project, "/remove-repository"), json={"name": name})


def switch(owner, team="acme", **switches):
    return owner.api.patch(f"/teams/{team}/settings", json=switches)


def share(user, project, ids, **fields):
    return user.api.post(path(project, "/share"), json={"ids": ids, **fields})
