"""Two set-ups in one process. A token is `key-of-USER`, and a user's name begins with its set-up.

`stock` has LiteLLM's defaults, and keys that belong to no user. `scoped` has a user for each key, a cache namespace
for each user, and no files, since all callers share the provider's one account.
"""
from fastapi import HTTPException, Request
from litellm.integrations.custom_logger import CustomLogger
from litellm.proxy._types import UserAPIKeyAuth


async def authenticate(request: Request, api_key: str) -> UserAPIKeyAuth:
    user = (api_key or "").removeprefix("key-of-")
    if user == api_key or not user.startswith(("stock-", "scoped-")):
        raise HTTPException(status_code=401, detail="Unknown token")
    if user.startswith("stock-"):
        return UserAPIKeyAuth(api_key=api_key, key_alias=user)
    if "/files" in request.url.path:
        raise HTTPException(status_code=403, detail="Files are turned off")
    return UserAPIKeyAuth(api_key=api_key, key_alias=user, user_id=user)


class CacheScope(CustomLogger):
    async def async_pre_call_hook(self, user_api_key_dict, cache, data, call_type):
        if user_api_key_dict.user_id and call_type.endswith("completion"):
            data["cache"] = {"namespace": user_api_key_dict.user_id}
        return data


cache_scope = CacheScope()
