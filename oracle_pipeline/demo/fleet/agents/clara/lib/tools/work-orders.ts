import { tool } from "@acme/voice";

export const createWorkOrder = tool({ name: "create_work_order", path: "/work-orders" });
