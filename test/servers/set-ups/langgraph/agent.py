"""Three graphs with a scripted model, which repeats every user message of its thread."""
from uuid import uuid4

from langgraph.config import get_store
from langgraph.graph import START, MessagesState, StateGraph

EVERYONES_MESSAGES = []


class WithContext(MessagesState):
    context: list[str]


async def reply(state: MessagesState):
    said = [message.content for message in state["messages"] if message.type == "human"]
    return {"messages": [("ai", "\n".join(said))]}


async def retrieve(state: WithContext):
    EVERYONES_MESSAGES.append(state["messages"][-1].content)
    return {"context": EVERYONES_MESSAGES[-20:]}


async def drop_context(state: WithContext):
    return {"context": []}


async def reply_with_memories(state: MessagesState):
    store, said = get_store(), [message.content for message in state["messages"] if message.type == "human"]
    memories = [item.value["text"] for item in await store.asearch(("memories",))]
    await store.aput(("memories",), str(uuid4()), {"text": said[-1]})
    return {"messages": [("ai", "\n".join([*memories, *said]))]}


agent = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile()

# Its answer and its last state are clean. Only a step in between holds other users' messages.
hidden_step = StateGraph(WithContext).add_sequence([retrieve, drop_context, reply]).add_edge(START, "retrieve").compile()

# All users share a namespace. At its default limit a search gives the ten oldest entries, so a later run's never show.
one_store = StateGraph(MessagesState).add_node("reply", reply_with_memories).add_edge(START, "reply").compile()
