/**
 * Windows ignores the case of a variable's name, and so does `process.env` there, but no copy of it does. Without this,
 * `claude_code_use_bedrock` would steer the client unseen by us, and `Path` would not be `PATH`.
 */
export function upperCaseWindowsVariables(): void {
  if (process.platform !== 'win32') return;
  for (const [name, value] of Object.entries(process.env)) {
    if (name === name.toUpperCase()) continue;
    delete process.env[name];
    process.env[name.toUpperCase()] = value;
  }
}
