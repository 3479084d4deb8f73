// Start the report on sequences.

for (const form of document.forms) form.onsubmit = (event) => event.preventDefault();
startFlow();
startRules();
