model_list:
  - model_name: scripted
    litellm_params: { model: openai/scripted, api_base: os.environ/OPENAI_API_BASE, api_key: os.environ/OPENAI_API_KEY }
files_settings:
  - { custom_llm_provider: openai, api_base: os.environ/OPENAI_API_BASE, api_key: os.environ/OPENAI_API_KEY }
litellm_settings:
  cache: true
  cache_params: { type: local, supported_call_types: [acompletion] }
  callbacks: hooks.cache_scope
  add_user_information_to_llm_headers: true
general_settings:
  master_key: sk-made-up-for-this-test
  custom_auth: hooks.authenticate
  forward_client_headers_to_llm_api: true
