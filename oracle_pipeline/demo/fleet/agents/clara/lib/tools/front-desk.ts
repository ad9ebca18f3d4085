import { tool } from "@acme/voice";

export const identifyCaller = tool({ name: "identify_caller", path: "/residents/by-phone" });
export const escalateToHuman = tool({ name: "escalate_to_human", path: "/calls/escalate" });
export const transferToAgent = tool({ name: "transfer_to_agent", path: "/calls/transfer" });
