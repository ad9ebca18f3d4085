# In Slack: Create New App, From a manifest. The app only posts and reads back; it receives nothing.
display_information:
  name: Oracle
  description: Explains why an AI agent's turn was graded low.
features:
  bot_user:
    display_name: oracle
    always_online: false
oauth_config:
  scopes:
    bot:
      - chat:write
      # To check a thread before replying, and to find a post whose confirmation was lost.
      - channels:history
      - groups:history # only for private channels
      # Only to find the id of a channel that is given by name.
      - channels:read
      - groups:read
settings:
  org_deploy_enabled: false
  socket_mode_enabled: false
  token_rotation_enabled: false
