// Tests have no network, so this comes before them:  npm run test:powershell:install
import { installPowerShell } from './powershell.js';

installPowerShell();
