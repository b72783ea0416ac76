"""Several set-ups in one process. A token is `key-of-USER`, and a user's name begins with its set-up.

A handler that returns None allows the request with no filter, as the server does where it has no handler.
"""
from langgraph_sdk import Auth

auth = Auth()

SET_UPS = ("loginonly", "openstore", "checked", "prefixed", "nostore")


def set_up_of(user: str) -> str:
    return user.split("-")[0]


@auth.authenticate
async def authenticate(authorization: str | None):
    scheme, _, user = (authorization or "").partition("key-of-")
    if scheme != "Bearer " or set_up_of(user) not in SET_UPS:
        raise Auth.exceptions.HTTPException(status_code=401, detail="Unknown token")
    return {"identity": user}


@auth.on.threads
async def own_threads(ctx, value):
    if set_up_of(ctx.user.identity) == "loginonly":
        return None
    owner = {"owner": ctx.user.identity}
    value.setdefault("metadata", {}).update(owner)
    return owner


@auth.on.store
async def own_namespace(ctx, value):
    user, namespace = ctx.user.identity, tuple(value["namespace"] or ())
    if set_up_of(user) == "nostore":
        return False
    if set_up_of(user) == "checked":
        return namespace[:1] == (user,)
    if set_up_of(user) == "prefixed":
        value["namespace"] = (user, *namespace)
    return None
