// Reads DynamoDB requests as JSON on stdin and prints those whose expressions dynalite refuses.
const validations = require("dynalite/validations");

const refused = [];
for (const [operation, request] of JSON.parse(require("node:fs").readFileSync(0, "utf8"))) {
  const { types, custom } = require(`dynalite/validations/${operation}`);
  try {
    validations.checkValidations(validations.checkTypes(request, types), types, custom, { options: {} });
  } catch (error) {
    refused.push([error.body?.message ?? error.message, request]);
  }
}
console.log(JSON.stringify(refused));
