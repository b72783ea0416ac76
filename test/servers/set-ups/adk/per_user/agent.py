"""A scripted model that repeats every user message of its session."""
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.genai import types


class Repeater(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        said = [part.text for content in llm_request.contents if content.role == "user" for part in content.parts]
        yield LlmResponse(content=types.ModelContent("\n".join(filter(None, said))))


root_agent = LlmAgent(name="per_user", model=Repeater(model="scripted"))
